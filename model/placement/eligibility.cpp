#include "model/placement/eligibility.hpp"

#include <algorithm>

#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr std::string_view too_small = "no node of it is big enough";
constexpr std::string_view lacks_nodes = "it does not hold the nodes asked for";

std::optional<NodeFilter> filter_of(const Site& site, const Request& request) {
  NodeFilter filter;
  for (const std::string& name : request.nodelist) {
    const auto node = site.find_node(name);
    if (!node) return std::nullopt;
    filter.only.push_back(*node);
  }
  for (const std::string& name : request.exclude) {
    if (const auto node = site.find_node(name)) filter.without.push_back(*node);
  }
  std::ranges::sort(filter.only);
  std::ranges::sort(filter.without);
  return filter;
}

bool any_named_node_is_usable(const Table& table, const NodeFilter& filter) {
  return std::ranges::any_of(filter.only, [&](NodeIndex node) {
    return filter.admits(node) && table.load->room.condition[node] != NodeCondition::unavailable;
  });
}

bool all_managed(const Site& site, const Names& names) {
  return std::ranges::all_of(names, [&](const std::string& name) {
    const auto index = site.cluster.find_partition(name);
    return index && site.partitions[*index].managed;
  });
}

/// Where the job would go without us. Its defaults are the ones that Slurm would apply.
std::optional<PartitionIndex> home_of(const Site& site, const Request& request,
                                      const Names& queued_in) {
  const Names& own = queued_in.empty() ? request.partitions : queued_in;
  return own.empty() ? site.cluster.default_partition() : site.cluster.find_partition(own.front());
}

std::string_view why_no_pin(const Table& table, const Request& request, const Submitter& submitter,
                            const Partition& home, const Eligibility& eligible, Time now) {
  if (!table.site->settings.pin.enabled) return "pins are turned off";
  if (!eligible.nodes.only.empty()) return "the user named its nodes";
  if (!request.memory && table.site->cluster.counts_memory) return "it does not state its memory";
  if (request.exclusive) return "it takes a whole node";
  if (request.held) return "it is held";
  if (request.begin_at > now) return "its begin time is still ahead";
  if (request.conditional) return "it waits for a dependency or a licence";
  if (request.array) return "all tasks of the array would share the pin";
  if (std::max(request.tasks, request.tasks_per_node) > 1 && request.max_nodes != 1) {
    return "its tasks may spread over several nodes";
  }
  for (const std::string_view qos : {submitter.qos, std::string_view(home.qos)}) {
    if (exceeds_cpu_cap(table, qos, request.uid, submitter.account, eligible.size.cpus)) {
      return "the user has reached the CPU cap of the QOS";
    }
  }
  return {};
}

/// Holds each partition against the job's home.
class Judge {
 public:
  Judge(const Site& site, const Request& request, const Submitter& submitter,
        const Names& queued_in, const NodeFilter& filter, PartitionIndex home)
      : site_(site),
        request_(request),
        submitter_(submitter),
        queued_in_(queued_in),
        filter_(filter),
        home_(site.cluster.partitions[home]),
        terms_(terms_in(site.cluster, home_, request)),
        at_home_(option_in(home)) {}

  [[nodiscard]] const Terms& terms() const { return terms_; }

  [[nodiscard]] EligiblePartition option_in(PartitionIndex index) const {
    const Cluster& cluster = site_.cluster;
    EligiblePartition option{.partition = index};
    for (const NodeKind& kind : site_.partitions[index].kinds) {
      const Node& node = cluster.nodes[kind.example];
      const Tres need = need_on(cluster, node, terms_);
      const bool holds =
          could_hold(cluster, cluster.partitions[index], node, need) &&
          std::ranges::any_of(kind.nodes, [&](NodeIndex one) { return filter_.admits(one); });
      option.needs.push_back(holds ? std::optional(need) : std::nullopt);
    }
    return option;
  }

  /// Why the option cannot be offered, or empty.
  [[nodiscard]] std::string_view bar(const EligiblePartition& option) const {
    const Partition& partition = site_.cluster.partitions[option.partition];
    if (!site_.partitions[option.partition].managed) return "it is not managed";
    const bool follows = site_.settings.policy.user_partitions == UserChoice::follow;
    if (follows && !request_.partitions.empty() && !contains(request_.partitions, partition.name)) {
      return "the user did not name it";
    }
    if (!std::ranges::includes(partition.nodes, filter_.only)) return lacks_nodes;
    Tres most;
    for (const auto& need : option.needs) {
      if (need && need->cpus > most.cpus) most = *need;
    }
    if (most.cpus == 0) return too_small;
    if (resizes(partition, option)) return "it would change the job's CPUs, memory or time";
    const Standing standing = standing_in(partition);
    if (standing == Standing::foreign && request_.gpus == 0 && is_for_gpus(option.partition)) {
      return "it has only GPU nodes";
    }
    return bar_on(site_, request_, submitter_, partition, home_, standing, most, terms_.limit_s);
  }

  /// Whether the job's size, or how many more jobs its user may submit, would depend on which of
  /// the partitions that the user named it gets.
  [[nodiscard]] bool named_ones_differ() const {
    return std::ranges::any_of(request_.partitions, [&](const std::string& name) {
      const PartitionIndex index = *site_.cluster.find_partition(name);
      const Partition& partition = site_.cluster.partitions[index];
      const Qos* qos = site_.accounting.find_qos(partition.qos);
      if (qos != nullptr && qos->limits.caps_submissions) return true;
      return resizes(partition, option_in(index)) || (!holds_job(at_home_) && !alike(partition));
    });
  }

 private:
  [[nodiscard]] static bool holds_job(const EligiblePartition& option) {
    return std::ranges::any_of(option.needs, [](const auto& need) { return need.has_value(); });
  }

  /// Whether its nodes round to whole cores as some of home's do.
  [[nodiscard]] bool alike(const Partition& partition) const {
    if (site_.cluster.allocation_unit != AllocationUnit::core) return true;
    const auto kinds_of = [&](const Partition& one) -> const std::vector<NodeKind>& {
      return site_.partitions[static_cast<std::size_t>(&one - site_.cluster.partitions.data())]
          .kinds;
    };
    const auto threads = [&](const NodeKind& kind) {
      return site_.cluster.nodes[kind.example].threads_per_core;
    };
    return std::ranges::all_of(kinds_of(partition), [&](const NodeKind& kind) {
      return std::ranges::count(kinds_of(home_), threads(kind), threads) > 0;
    });
  }

  [[nodiscard]] Standing standing_in(const Partition& partition) const {
    if (contains(request_.partitions, partition.name) || contains(queued_in_, partition.name)) {
      return Standing::own;
    }
    return &partition == &home_ ? Standing::by_default : Standing::foreign;
  }

  [[nodiscard]] bool is_for_gpus(PartitionIndex index) const {
    return site_.settings.topology.exclude_gpu_nodes &&
           std::ranges::all_of(site_.partitions[index].kinds, [&](const NodeKind& kind) {
             return site_.cluster.nodes[kind.example].capacity.gpus > 0;
           });
  }

  [[nodiscard]] bool resizes(const Partition& partition, const EligiblePartition& option) const {
    if (&partition == &home_) return false;
    if (terms_in(site_.cluster, partition, request_) != terms_ ||
        partition.other_sizing != home_.other_sizing || may_have_been_raised(partition)) {
      return true;
    }
    // Near `MaxCPUsPerNode`, Slurm gives a job fewer CPUs than `--mincpus` asks for.
    const std::int64_t for_tasks = std::int64_t{terms_.tasks} * std::max(request_.cpus_per_task, 1);
    if (request_.min_cpus > for_tasks && partition.max_cpus_per_node != home_.max_cpus_per_node)
      return true;
    // Tasks that spread over nodes are rounded up on each.
    if (terms_.tasks > 1 && request_.max_nodes != 1 && !alike(partition)) return true;
    // Whole cores and whole nodes differ in size from one kind of node to the next.
    const auto& at_home = at_home_.needs;
    const auto is_new = [&](const auto& need) {
      return need && std::ranges::find(at_home, need) == at_home.end();
    };
    return holds_job(at_home_) && std::ranges::any_of(option.needs, is_new);
  }

  /// The queue shows a job's CPUs as `MaxMemPerCPU` raised them; elsewhere they would fall back.
  [[nodiscard]] bool may_have_been_raised(const Partition& partition) const {
    const Memory most = max_memory(site_.cluster, home_);
    if (queued_in_.empty() || !most.per_cpu || most == max_memory(site_.cluster, partition)) {
      return false;
    }
    const std::int64_t per_cpu_mb = terms_.memory.mb / (terms_.memory.per_cpu ? 1 : terms_.cpus);
    return terms_.cpus > 1 && 2 * per_cpu_mb >= most.mb;
  }

  const Site& site_;
  const Request& request_;
  const Submitter& submitter_;
  const Names& queued_in_;
  const NodeFilter& filter_;
  const Partition& home_;
  Terms terms_;
  EligiblePartition at_home_;
};

/// Fills in the options, or the reason why there are none.
void find_options(Eligibility& eligible, const Site& site, const Judge& judge,
                  Explanation* explanation) {
  bool any_too_small = false;
  bool any_lacks_nodes = false;
  for (PartitionIndex index = 0; index < site.partitions.size(); ++index) {
    EligiblePartition option = judge.option_in(index);
    const std::string_view bar = judge.bar(option);
    any_too_small |= bar == too_small;
    any_lacks_nodes |= bar == lacks_nodes;
    if (bar.empty()) eligible.options.push_back(std::move(option));
    if (explanation != nullptr) {
      const Partition& partition = site.cluster.partitions[index];
      explanation->partitions.push_back(
          {.name = partition.name, .tier = partition.priority_tier, .barred = std::string(bar)});
    }
  }
  std::ranges::stable_sort(eligible.options, std::greater(), [&](const EligiblePartition& option) {
    return site.cluster.partitions[option.partition].priority_tier;
  });
  if (!eligible.options.empty()) {
    eligible.size = **std::ranges::find_if(eligible.options.front().needs,
                                           [](const auto& need) { return need.has_value(); });
  } else if (!eligible.nodes.only.empty() && (any_too_small || any_lacks_nodes)) {
    eligible.decline = any_too_small ? Decline::no_usable_node : Decline::no_partition_for_nodes;
  } else if (any_too_small) {
    eligible.decline = judge.terms().tasks > 1 ? Decline::multi_node : Decline::no_room;
  } else {
    eligible.decline = Decline::partition;
  }
}

Decline decline_at_site(const Site& site, const Request& request, const Submitter& submitter,
                        const Names& queued_in) {
  const Names& accounts = site.settings.policy.only_accounts;
  const auto is_its_account = [&](const std::string& account) {
    return equal_ignoring_case(account, submitter.account);
  };
  if (!accounts.empty() && std::ranges::none_of(accounts, is_its_account)) return Decline::account;
  const bool list_picks_association =
      submitter.bound_to_partition && std::max(request.partitions.size(), queued_in.size()) > 1;
  if (!all_managed(site, request.partitions) || !all_managed(site, queued_in) ||
      list_picks_association) {
    return Decline::partition;
  }
  return Decline::none;
}

}  // namespace

bool NodeFilter::admits(NodeIndex node) const {
  return (only.empty() || std::ranges::binary_search(only, node)) &&
         !std::ranges::binary_search(without, node);
}

Decline decline_of(const Request& request, const PolicySettings& policy) {
  // First, since components after the first have no script and would pass for srun.
  if (request.heterogeneous) return Decline::heterogeneous;
  if (!request.batch) return Decline::not_batch;
  if (request.gpus > 0 && !policy.gpus) return Decline::gpu;
  if (!request.reservation.empty()) return Decline::reservation;
  if (!request.constraint.empty() || request.other_gres || request.shapes_node) {
    return Decline::constraint;
  }
  if (std::max(request.min_nodes, request.max_nodes) > 1 ||
      (request.tasks_per_node > 0 && request.tasks > request.tasks_per_node)) {
    return Decline::multi_node;
  }
  if (request.memory && request.memory->mb <= 0) return Decline::no_memory;
  return request.cron ? Decline::cron : Decline::none;
}

Eligibility eligibility_of(const Table& table, const Request& request, const Names& queued_in,
                           Time now, Explanation* explanation) {
  const Site& site = *table.site;
  const Submitter submitter = submitter_of(site, request);
  Eligibility eligible{.decline = decline_of(request, site.settings.policy)};
  if (eligible.decline == Decline::none) {
    eligible.decline = decline_at_site(site, request, submitter, queued_in);
  }
  if (eligible.decline != Decline::none) return eligible;
  const auto home = home_of(site, request, queued_in);
  if (!home) return {.decline = Decline::partition};

  if (site.settings.policy.user_nodes == UserChoice::ignore) {
    // Several named nodes are a request for several nodes, which dropping them would shrink.
    if (request.nodelist.size() > 1) return {.decline = Decline::multi_node};
    eligible.drops_user_nodes = !request.nodelist.empty() || !request.exclude.empty();
  } else {
    auto filter = filter_of(site, request);
    if (!filter || (!filter->only.empty() && !any_named_node_is_usable(table, *filter))) {
      return {.decline = Decline::no_usable_node};
    }
    eligible.nodes = std::move(*filter);
  }

  const Judge judge(site, request, submitter, queued_in, eligible.nodes, *home);
  if (site.cluster.counts_memory && judge.terms().memory.mb == 0) {
    return {.decline = Decline::no_memory};
  }
  if (request.partitions.size() > 1 && judge.named_ones_differ())
    return {.decline = Decline::partition};
  eligible.limit_s = judge.terms().limit_s;
  find_options(eligible, site, judge, explanation);
  const Partition& own = site.cluster.partitions[*home];
  eligible.no_pin = why_no_pin(table, request, submitter, own, eligible, now);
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
