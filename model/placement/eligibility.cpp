#include "model/placement/eligibility.hpp"

#include <algorithm>

#include "model/placement/filter/filter.hpp"
#include "model/placement/partitions_only.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr std::string_view at_cpu_cap = "the user has reached the CPU cap of the QOS";

/// Rule `user-nodes`. Sets `allowed`, and gives the nodes of `--nodelist`, unless none is usable.
std::optional<std::vector<NodeIndex>> follow_named_nodes(const Table& table, const Request& request,
                                                         Eligibility& eligible) {
  const Site& site = *table.site;
  std::vector<NodeIndex> required;
  if (request.nodelist.empty() && request.exclude.empty()) return required;
  for (const std::string& name : request.nodelist) {
    const auto node = site.find_node(name);
    if (!node) return std::nullopt;
    required.push_back(*node);
  }
  std::ranges::sort(required);
  NodeSet& allowed = eligible.allowed.emplace(site.cluster.nodes.size(), required);
  if (required.empty()) std::ranges::fill(allowed.words(), ~NodeSet::Word{0});
  for (const std::string& name : request.exclude) {
    if (const auto node = site.find_node(name)) allowed.erase(*node);
  }
  const auto is_usable = [&](NodeIndex node) {
    return allowed.contains(node) && table.load->room.condition[node] != NodeCondition::unavailable;
  };
  if (!required.empty() && std::ranges::none_of(required, is_usable)) return std::nullopt;
  return required;
}

bool all_managed(const Site& site, const Names& names) {
  return std::ranges::all_of(names, [&](const std::string& name) {
    const auto index = site.cluster.find_partition(name);
    return index && site.partitions[*index].managed;
  });
}

std::optional<PartitionIndex> home_of(const Site& site, const Request& request,
                                      const Names& queued_in) {
  const Names& own = queued_in.empty() ? request.partitions : queued_in;
  return own.empty() ? site.cluster.default_partition() : site.cluster.find_partition(own.front());
}

std::string_view why_no_pin(const Table& table, const SizedJob& job, std::int32_t cpus, Time now) {
  const Request& request = job.request;
  if (!table.site->settings.pin.enabled) return "pins are turned off";
  if (!job.required.empty()) return "the user named its nodes";
  if (job.gets_only_partitions) return "it may have several nodes, or has a layout or a preference";
  if (request.gpus > 0 && !job.home().other_sizing.empty())
    return "its partition may size it by its GPUs";
  if (!request.memory && table.site->cluster.counts_memory) return "it does not state its memory";
  if (request.exclusive) return "it takes a whole node";
  if (request.held) return "it is held";
  if (request.begin_at > now) return "its begin time is still ahead";
  if (request.conditional) return "it waits for a dependency or a licence";
  if (request.array) return "all tasks of the array would share the pin";
  if (std::max(request.tasks, request.tasks_per_node) > 1 && request.max_nodes != 1) {
    return "its tasks may spread over several nodes";
  }
  for (const std::string_view qos : {job.submitter.qos, std::string_view(job.home().qos)}) {
    if (exceeds_cpu_cap(table, qos, request.uid, job.submitter.account, cpus)) {
      return at_cpu_cap;
    }
  }
  return {};
}

/// The job is sized as at home. A partition that would size it otherwise is barred anyway.
Needs needs_in(const SizedJob& job, const Eligibility& eligible, PartitionIndex index) {
  const Cluster& cluster = job.site.cluster;
  const auto is_admitted = [&](NodeIndex node) { return eligible.admits(node); };
  Needs needs;
  needs.reserve(job.site.partitions[index].kinds.size());
  for (const NodeKind& kind : job.site.partitions[index].kinds) {
    const Node& node = cluster.nodes[kind.example];
    const Tres need = job.gets_only_partitions
                          ? job.size.held(size_of(cluster, node), job.size.least_cpus)
                      : cluster.one_task_per_core ? need_on(cluster, job.home(), node, job.request)
                                                  : need_on(cluster, node, job.size);
    const bool holds = could_hold(cluster, cluster.partitions[index], node, need) &&
                       job.size.is_large_enough(node) &&
                       std::ranges::any_of(kind.nodes, is_admitted);
    needs.push_back(holds ? std::optional(need) : std::nullopt);
  }
  return needs;
}

Candidacy candidacy_of(const SizedJob& job, const Eligibility& eligible, PartitionIndex index,
                       const Needs& needs) {
  Candidacy candidacy{
      .job = job, .index = index, .partition = job.site.cluster.partitions[index], .needs = needs};
  const std::string& name = candidacy.partition.name;
  if (contains(job.request.partitions, name) || contains(job.queued_in, name)) {
    candidacy.standing = Standing::own;
  } else if (index == job.home_index) {
    candidacy.standing = Standing::by_default;
  } else {
    candidacy.alternative = alternative_for(job, candidacy.partition);
  }
  if (job.gets_only_partitions) {
    candidacy.cpus = cpus_when_empty(job.site, eligible, index, needs);
    return candidacy;
  }
  for (const auto& need : needs) candidacy.cpus = std::max(candidacy.cpus, need ? need->cpus : 0);
  return candidacy;
}

bool named_partitions_differ(const SizedJob& job, const Eligibility& eligible) {
  const Names& named = job.request.partitions;
  return named.size() > 1 && std::ranges::any_of(named, [&](const std::string& name) {
           const PartitionIndex index = *job.site.cluster.find_partition(name);
           return differs_from_home(
               candidacy_of(job, eligible, index, needs_in(job, eligible, index)));
         });
}

/// Rule `site-rule`: whether it matters to the job which partition the site's rule would choose.
bool turns_on_site_rule(const SizedJob& job, const Eligibility& eligible) {
  if (!job.request.rule_follows || !job.request.partitions.empty()) return false;
  if (job.site.settings.keeps_to_alternatives()) return true;
  for (PartitionIndex index = 0; index < job.site.cluster.partitions.size(); ++index) {
    const Needs needs = needs_in(job, eligible, index);
    const Candidacy it = candidacy_of(job, eligible, index, needs);
    const bool could_run = bar_too_small(it).empty() && bar_gpu_only(it).empty() &&
                           bar_by_max_time(it).empty() && bar_by_account(it).empty();
    if (could_run && !(bar_resizing(it).empty() && bar_unlike_home(it).empty())) return true;
  }
  return false;
}

/// Fills in the options, or the reason why there are none.
void find_options(Eligibility& eligible, const SizedJob& job, Explanation* explanation) {
  const Cluster& cluster = job.site.cluster;
  bool any_too_small = false;
  bool any_lacks_nodes = false;
  std::string_view bar_at_home;
  for (PartitionIndex index = 0; index < cluster.partitions.size(); ++index) {
    Needs needs = index == job.home_index ? job.needs_at_home : needs_in(job, eligible, index);
    const Candidacy candidacy = candidacy_of(job, eligible, index, needs);
    const Bar bar = bar_of(candidacy);
    if (candidacy.standing != Standing::foreign && (bar.filter.empty() || bar.filter == "state"))
      eligible.home.push_back(index);
    any_too_small |= bar.filter == "size";
    any_lacks_nodes |= bar.filter == "nodelist";
    if (candidacy.standing != Standing::foreign && !bar.filter.empty()) bar_at_home = bar.filter;
    if (bar.filter.empty()) {
      const double keep_free =
          candidacy.alternative != nullptr ? candidacy.alternative->keep_free : 0;
      (keep_free > 0 ? eligible.overflow : eligible.options)
          .push_back({index, std::move(needs), keep_free});
    }
    if (explanation != nullptr) {
      const Partition& partition = cluster.partitions[index];
      explanation->partitions.push_back({.name = partition.name,
                                         .tier = partition.priority_tier,
                                         .filter = bar.filter,
                                         .barred = std::string(bar.reason)});
    }
  }
  std::ranges::stable_sort(eligible.options, std::greater(), [&](const EligiblePartition& option) {
    return cluster.partitions[option.partition].priority_tier;
  });
  // Slurm may know a way that we do not, so such a job never loses its own partitions.
  const bool is_in_doubt = job.gets_only_partitions
                               ? !bar_at_home.empty()
                               : !job.request.constraint.empty() && eligible.home.empty();
  if (is_in_doubt) {
    eligible.decline = bar_at_home != "size"    ? Decline::partition
                       : job.size.max_nodes > 1 ? Decline::multi_node
                                                : Decline::constraint;
  } else if (job.gets_only_partitions) {
    eligible.size = asked_over_nodes(job.request, cluster);
  } else if (!eligible.options.empty()) {
    eligible.size = **std::ranges::find_if(eligible.options.front().needs,
                                           [](const auto& need) { return need.has_value(); });
  } else if (!job.required.empty() && (any_too_small || any_lacks_nodes)) {
    eligible.decline = any_too_small ? Decline::no_usable_node : Decline::no_partition_for_nodes;
  } else if (any_too_small) {
    eligible.decline = asked_tasks(job.request) > 1 ? Decline::multi_node : Decline::no_room;
  } else {
    eligible.decline = Decline::partition;
  }
}

}  // namespace

Eligibility eligibility_of(const Table& table, const Request& request, const Names& queued_in,
                           Time now, Explanation* explanation) {
  const Site& site = *table.site;
  const Submitter submitter = submitter_of(site, request);
  Eligibility eligible{
      .decline = decline_of({request, site.settings.policy, site.cluster.gres, submitter.account})};
  if (eligible.decline != Decline::none) return eligible;
  const bool list_picks_association =
      submitter.bound_to_partition && std::max(request.partitions.size(), queued_in.size()) > 1;
  const auto home = home_of(site, request, queued_in);
  if (!home || !all_managed(site, request.partitions) || !all_managed(site, queued_in) ||
      list_picks_association) {
    return {.decline = Decline::partition};
  }

  std::vector<NodeIndex> required;
  if (site.settings.policy.user_nodes == UserChoice::ignore) {
    // Several named nodes are a request for several nodes, which dropping them would shrink.
    if (request.nodelist.size() > 1) return {.decline = Decline::multi_node};
    eligible.drops_user_nodes = !request.nodelist.empty() || !request.exclude.empty();
  } else if (auto named = follow_named_nodes(table, request, eligible)) {
    required = *std::move(named);
  } else {
    return {.decline = Decline::no_usable_node};
  }

  if (!request.constraint.empty()) {
    NodeSet with_features = site.nodes_with(request.constraint);
    eligible.allowed = eligible.allowed ? with_features &= *eligible.allowed : with_features;
  }

  const Partition& own = site.cluster.partitions[*home];
  eligible.limit_s = time_limit_in(own, request);
  SizedJob job{.site = site,
               .room = table.load->room,
               .request = request,
               .submitter = submitter,
               .queued_in = queued_in,
               .home_index = *home,
               .size = size_in(site.cluster, own, request),
               .limit_s = eligible.limit_s,
               .required = required};
  if (job.size.all_memory) return {.decline = Decline::no_memory};
  job.gets_only_partitions = request.has_layout || !request.prefer.empty() ||
                             (site.settings.policy.multi_node && job.size.max_nodes > 1);
  if (job.gets_only_partitions) eligible.spread = job.size;
  job.needs_at_home = needs_in(job, eligible, *home);
  if (named_partitions_differ(job, eligible)) return {.decline = Decline::partition};
  if (turns_on_site_rule(job, eligible)) return {.decline = Decline::site_rule};
  find_options(eligible, job, explanation);
  eligible.no_pin = why_no_pin(table, job, eligible.size.cpus, now);
  eligible.is_capped = eligible.no_pin == at_cpu_cap;
  eligible.moving_loses_age = moving_loses_age(site, submitter, {own.name});
  return eligible;
}

Names partition_names(const Site& site, const std::vector<PartitionIndex>& indexes) {
  Names names;
  names.reserve(indexes.size());
  for (const PartitionIndex index : indexes) names.push_back(site.cluster.partitions[index].name);
  return names;
}

}  // namespace sjp
