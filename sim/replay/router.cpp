#include "sim/replay/router.hpp"

#include <utility>
#include "model/room/table.hpp"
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
  if (asked.gpus > nodes) request.nodes_with_fewer_gpus = (request.gpus * nodes) - asked.gpus;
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
    all_.push_back(partition);
    open_.push_back(scenario.is_open(*site, partition));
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
      note("no node has a count of the gres {}, so that is left out", {gres.name});
    }
  }
  for (const NamedCount& license : asked.licenses) {
    if (std::ranges::count(cluster.licenses, license.name, &NamedCount::name) > 0) {
      request.licenses.push_back(license);
      request.conditional = true;
    } else {
      note("Licenses does not list {}, so that is left out", {license.name});
    }
  }
}

void Router::set_names(const TraceJob& job, Request& request) {
  if (knows_features_) {
    request.constraint = trace_.text(job.constraint);
  } else if (job.constraint != 0) {
    note("no node has a feature, so the constraint is left out");
  }
  const std::string& reservation = trace_.text(job.reservation);
  if (std::ranges::count(scenario_.reservations, reservation, &Reservation::name) > 0) {
    request.reservation = reservation;
  } else if (job.reservation != 0) {
    note("the reservation {} is not known, and is left out: give --reservations", {reservation});
  }
  if (job.qos != 0 && scenario_.accounting.find_qos(request.qos) == nullptr &&
      scenario_.conf.priority.multifactor && scenario_.conf.priority.weight_qos > 0 &&
      !equal_ignoring_case(request.qos, "normal")) {
    note("the QOS {} is not defined, so PriorityWeightQOS adds nothing: give --qos", {request.qos});
  }
}

void Router::set_partitions(const TraceJob& job, Request& request) {
  const Cluster& cluster = scenario_.conf.cluster;
  const std::vector<PartitionIndex> own = recorded(job);
  if (own.empty()) {
    if (job.partition != 0 && !scenario_.replaces_machine) {
      note("slurm.conf lacks the partition {}, so any other that fits is used",
           split(trace_.text(job.partition)));
    }
    return;
  }
  const bool is_freed = std::ranges::all_of(own, [this](PartitionIndex one) { return open_[one]; });
  for (const PartitionIndex one : own) {
    if (!is_freed) request.partitions.push_back(cluster.partitions[one].name);
  }
  const auto& topology = scenario_.settings.topology;
  const bool stays = scenario_.placement == PlacementKind::recorded ||
                     (scenario_.placement == PlacementKind::packer && topology.only_alternatives &&
                      topology.alternatives.empty());
  if (is_freed && !stays && !cluster.partitions[own[0]].is_default) {
    note(
        "the trace cannot tell a user's -p {} from the site's rule, and the rule is assumed: see "
        "--own-partitions",
        split(trace_.text(job.partition)));
  }
}

Seconds Router::fitting_limit_s(const TraceJob& job) const {
  const Cluster& cluster = scenario_.conf.cluster;
  const std::vector<PartitionIndex> own = recorded(job);
  const Partition& home =
      cluster.partitions[own.empty() ? cluster.default_partition().value_or(0) : own[0]];
  const auto is_long_enough = [&](const Partition& partition) {
    return job.run_s <= time_limit_in(partition, {});
  };
  // It may be placed in any partition, and takes that one's default.
  if (job.limit_s == 0 && std::ranges::all_of(cluster.partitions, is_long_enough)) return 0;
  if (job.limit_s == 0 && is_long_enough(home)) return time_limit_in(home, {});
  return std::max(home.max_time_s, job.run_s);
}

Request Router::request_of(const TraceJob& job) {
  noted_.clear();
  Request request = {.uid = uid_of(job),
                     .account = trace_.text(job.account),
                     .qos = trace_.text(job.qos),
                     .exclusive = job.exclusive,
                     .array = job.id.task != JobId::no_task,
                     .begin_at = job.eligible_at > job.submit_at ? job.eligible_at : 0};
  request.heterogeneous = job.het_job != 0;
  set_size(job, request);
  if (job.other_tres != 0) set_other_tres(job, request);
  if (job.limit_s > 0) request.time_limit_s = job.limit_s;
  set_names(job, request);
  set_partitions(job, request);
  return job.nodes > 1 || job.may_have_more_nodes ? eased(job, std::move(request)) : request;
}

Request Router::eased(const TraceJob& job, Request request) {
  if (!is_too_large(job, request)) return request;
  request = spread_unevenly(job, std::move(request));
  if (!job.may_have_more_nodes || !is_too_large(job, request)) return request;
  request.max_nodes = request.nodes_with_fewer_gpus = 0;
  note("too large for the least number of nodes asked for, so any number will do");
  return request;
}

bool Router::is_too_large(const TraceJob& job, const Request& request) {
  const std::vector<PartitionIndex> own = recorded(job);
  return std::ranges::all_of(own.empty() ? all_ : own, [&](PartitionIndex partition) {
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
  std::vector<PartitionIndex> chosen = by_rule(rule, job, request);
  const Cluster& cluster = scenario_.conf.cluster;
  const auto own_count = std::ssize(chosen);
  for (const auto& [from, to] : scenario_.also_in) {
    if (!from.empty() &&
        (job.reservation != 0 ||
         std::count(chosen.begin(), chosen.begin() + own_count, cluster.find_partition(from)) == 0))
      continue;
    const PartitionIndex further = *cluster.find_partition(to);
    if (std::ranges::count(chosen, further) == 0 &&
        denial(job, request, further) == DenyReason::none)
      chosen.push_back(further);
  }
  return chosen;
}

std::vector<PartitionIndex> Router::by_rule(PlacementKind rule, const TraceJob& job,
                                            const Request& request) {
  std::vector<PartitionIndex> chosen = recorded(job);
  if (!chosen.empty() && (rule == PlacementKind::recorded || !request.partitions.empty())) {
    return chosen;
  }
  std::vector<PartitionIndex> own = std::exchange(chosen, all_);
  // Each step narrows the choice, unless it would leave nothing.
  const auto prefer = [&chosen](auto is_preferred) {
    if (std::ranges::none_of(chosen, is_preferred)) return;
    std::erase_if(chosen, [&](PartitionIndex partition) { return !is_preferred(partition); });
  };
  const auto takes_it = [&](PartitionIndex partition) {
    return denial(job, request, partition) == DenyReason::none;
  };
  if (!own.empty() &&
      std::ranges::none_of(all_, [&](PartitionIndex one) { return open_[one] && takes_it(one); }))
    return own;
  prefer(takes_it);
  prefer([this](PartitionIndex partition) { return open_[partition]; });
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

Router::Admission Router::admit(const TraceJob& job, const Request& request,
                                std::span<const PartitionIndex> partitions) {
  const Owner& owner = owner_of(job);
  const auto under = [&](Access access) -> Admission {
    return {{engine_.request_cache().demand(request, owner, partitions,
                                            limit_s(request, partitions), access),
             &owner},
            access};
  };
  Admission admission = under(Access::granted);
  const DenyReason denial = admission.terms.demand->denial;
  if (job.recorded_start_at != never &&
      (denial == DenyReason::time_limit || denial == DenyReason::job_limit)) {
    admission = under(Access::overruled);
    note(std::string("replayed, since the trace shows a start, though above ") +
         (denial == DenyReason::time_limit ? "the partition's MaxTime"
                                           : "a limit of the QOS or association on single jobs"));
  }
  const auto& options = admission.terms.demand->options;
  if (!options.empty() && options[0]->shape.all_memory && !job.all_memory &&
      !options[0]->shape.exclusive) {
    note(
        "no memory is stated and there is no DefMemPerCPU, so each takes all of a node's and "
        "strands its other CPUs");
  }
  return admission;
}

void Router::note(const std::string& text, const Names& names) {
  Note& kept = notes_[text];
  kept.names.insert(names.begin(), names.end());
  if (std::ranges::count(noted_, &kept.jobs) == 0) noted_.push_back(&kept.jobs);
}

Names Router::warnings() const {
  constexpr std::size_t most_names = 5;
  std::vector<std::pair<std::string, Note>> all(notes_.begin(), notes_.end());
  std::ranges::stable_sort(all, std::greater{}, [](const auto& one) { return one.second.jobs; });
  Names lines;
  for (auto& [text, one] : all) {
    Names shown;
    for (const std::string& name : one.names)
      shown.push_back(shown.size() == most_names ? "..." : quoted_text(name));
    shown.resize(std::min(shown.size(), most_names + 1));
    if (!shown.empty()) text.replace(text.find("{}"), 2, join(shown, ", "));
    if (one.jobs > 0) lines.push_back(counted(one.jobs, "job") + ": " + text);
  }
  return lines;
}

}  // namespace sjp::engine
