#include "sim/replay/router.hpp"

#include "model/placement/placement_table.hpp"
#include "model/slurm/job_size.hpp"
#include "model/slurm/tres_parse.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "sim/replay/users.hpp"

namespace sjp::engine {
namespace {

/// A trace has a job's totals. Unless its CPUs may come from any nodes, it is spread evenly.
void set_size(const TraceJob& job, Request& request) {
  const BasicTres& asked = job.asked;
  const std::int32_t nodes = job.nodes == 0 && asked.gpus > 0 ? 1 : job.nodes;
  request.tasks = std::max({asked.cpus, nodes, 1});
  request.min_nodes = request.max_nodes = nodes;
  if (nodes > 1) request.tasks_per_node = static_cast<int>(divided_up(request.tasks, nodes));
  if (nodes > 0) request.gpus = static_cast<int>(divided_up(asked.gpus, nodes));
  if (job.all_memory) {
    request.memory = Memory{};
  } else if (asked.mem_mb > 0 && nodes > 0) {
    request.memory = {.mb = std::max<std::int64_t>(asked.mem_mb / nodes, 1)};
  } else if (asked.mem_mb > 0) {
    request.memory = {.mb = divided_up(asked.mem_mb, request.tasks), .per_cpu = true};
  }
}

Request spread_unevenly(const TraceJob& job, Request request) {
  request.tasks_per_node = 0;
  if (job.asked.mem_mb > 0 && !job.all_memory) {
    request.memory = {.mb = divided_up(job.asked.mem_mb, request.tasks), .per_cpu = true};
  }
  return request;
}

}  // namespace

Router::Router(const Scenario& scenario, Engine& engine)
    : scenario_(scenario), trace_(*scenario.trace), engine_(engine) {
  const Cluster& cluster = scenario.conf.cluster;
  const std::shared_ptr<const Site> site = make_site(scenario.settings, cluster, {});
  for (PartitionIndex partition = 0; partition < cluster.partitions.size(); ++partition) {
    Tres capacity;
    for (const NodeIndex node : cluster.partitions[partition].nodes) {
      capacity += cluster.nodes[node].capacity;
    }
    if (cluster.partitions[partition].max_cpus_per_node != no_cap) {
      warnings_.insert(
          "MaxCPUsPerNode is modelled for each job, not for a partition's jobs together");
    }
    all_.push_back(partition);
    managed_.push_back(site->partitions[partition].managed);
    fat_.push_back(is_fat(capacity));
  }
  knows_features_ =
      std::ranges::any_of(cluster.nodes, [](const Node& node) { return !node.features.empty(); });
}

bool Router::is_fat(const Tres& amount) const {
  return mb_per_cpu(amount) >= scenario_.settings.starvation.fat_ratio_threshold;
}

const Owner& Router::owner_of(const TraceJob& job) {
  return engine_.accounts().owner(user_name(trace_, job), trace_.text(job.account),
                                  trace_.text(job.qos));
}

void Router::set_other_tres(const TraceJob& job, Request& request) {
  const Cluster& cluster = scenario_.conf.cluster;
  const TresText asked = parse_tres(trace_.text(job.other_tres)).value_or(TresText{});
  for (NamedCount gres : asked.gres) {
    gres.count = divided_up(gres.count, std::max(job.nodes, 1));
    if (counts_all(cluster.gres, {gres})) {
      request.gres.push_back(std::move(gres));
    } else {
      warnings_.insert("requests for the gres " + quoted_text(gres.name) +
                       " are left out, since no node's is counted");
    }
  }
  for (const NamedCount& license : asked.licenses) {
    if (std::ranges::count(cluster.licenses, license.name, &NamedCount::name) > 0) {
      request.licenses.push_back(license);
      request.conditional = true;
    } else {
      warnings_.insert("requests for the licence " + quoted_text(license.name) +
                       " are left out, since Licenses does not list it");
    }
  }
}

Request Router::request_of(const TraceJob& job) {
  Request request = {.uid = uid_of(job),
                     .account = trace_.text(job.account),
                     .qos = trace_.text(job.qos),
                     .exclusive = job.exclusive,
                     .array = job.id.task != JobId::no_task,
                     .begin_at = job.eligible_at > job.submit_at ? job.eligible_at : 0};
  set_size(job, request);
  if (job.other_tres != 0) set_other_tres(job, request);
  if (job.limit_s > 0) request.time_limit_s = job.limit_s;

  if (knows_features_) {
    request.constraint = trace_.text(job.constraint);
  } else if (job.constraint != 0) {
    warnings_.insert("jobs' constraints are left out, since no node has a feature");
  }
  const std::string& reservation = trace_.text(job.reservation);
  if (std::ranges::count(scenario_.reservations, reservation, &Reservation::name) > 0) {
    request.reservation = reservation;
  } else if (job.reservation != 0) {
    warnings_.insert("jobs that ran in a reservation run without it, since it is not known");
  }
  if (job.qos != 0 && scenario_.accounting.find_qos(request.qos) == nullptr &&
      scenario_.conf.priority.multifactor && scenario_.conf.priority.weight_qos > 0 &&
      !equal_ignoring_case(request.qos, "normal")) {
    warnings_.insert("jobs of a QOS that is not defined get no priority from PriorityWeightQOS");
  }

  const std::vector<PartitionIndex> own = recorded(job);
  if (!std::ranges::all_of(own, [this](PartitionIndex one) { return managed_[one]; })) {
    for (const PartitionIndex one : own) {
      request.partitions.push_back(scenario_.conf.cluster.partitions[one].name);
    }
  }
  if (job.nodes > 1 && is_too_large(job, request)) return spread_unevenly(job, request);
  return request;
}

bool Router::is_too_large(const TraceJob& job, const Request& request) {
  return std::ranges::all_of(all_, [&](PartitionIndex partition) {
    return denial(job, request, partition) == DenyReason::size;
  });
}

std::vector<PartitionIndex> Router::recorded(const TraceJob& job) const {
  std::vector<PartitionIndex> known;
  for (const std::string& name : split(trace_.text(job.partition))) {
    if (const auto partition = scenario_.conf.cluster.find_partition(name)) {
      known.push_back(*partition);
    }
  }
  return known;
}

DenyReason Router::denial(const TraceJob& job, const Request& request, PartitionIndex partition) {
  return engine_.request_cache().denial(request, owner_of(job), partition,
                                        limit_s(request, {&partition, 1}), Access::checked);
}

std::vector<PartitionIndex> Router::partitions(PlacementKind rule, const TraceJob& job,
                                               const Request& request) {
  std::vector<PartitionIndex> chosen = recorded(job);
  if (!chosen.empty() && (rule == PlacementKind::recorded || !request.partitions.empty())) {
    return chosen;
  }
  chosen = all_;
  // Each step narrows the choice, unless it would leave nothing.
  const auto prefer = [&chosen](auto is_preferred) {
    if (std::ranges::none_of(chosen, is_preferred)) return;
    std::erase_if(chosen, [&](PartitionIndex partition) { return !is_preferred(partition); });
  };
  prefer([&](PartitionIndex partition) {
    return denial(job, request, partition) == DenyReason::none;
  });
  prefer([this](PartitionIndex partition) { return managed_[partition]; });
  if (rule == PlacementKind::static_rule) {
    prefer([&](PartitionIndex partition) { return fat_[partition] == is_fat(job.asked.tres()); });
  }
  return chosen;
}

Seconds Router::limit_s(const Request& request, std::span<const PartitionIndex> partitions) {
  return partitions.empty()
             ? unlimited
             : time_limit_in(scenario_.conf.cluster.partitions[partitions.front()], request);
}

JobTerms Router::terms(const TraceJob& job, const Request& request,
                       std::span<const PartitionIndex> partitions) {
  const Owner& owner = owner_of(job);
  return {engine_.request_cache().demand(request, owner, partitions, limit_s(request, partitions),
                                         Access::granted),
          &owner};
}

}  // namespace sjp::engine
