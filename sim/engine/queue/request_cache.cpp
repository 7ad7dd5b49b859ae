#include "sim/engine/queue/request_cache.hpp"

#include "model/slurm/shape.hpp"
#include "model/util/strings.hpp"
#include "sim/engine/priority/priority.hpp"

namespace sjp::engine {
namespace {

/// Below this many, entries that no job uses are worth keeping for the next job like them.
constexpr std::size_t least_requests_kept = 4096;

bool takes_any_cpus(const Shape& shape, const Cluster& cluster) {
  return shape.least_cpus == 1 && shape.min_nodes == 1 && shape.max_nodes >= shape.cpus &&
         shape.most_cpus >= shape.cpus && shape.gpus == 0 && shape.richer_nodes == 0 &&
         !shape.has_gres && shape.memory.mb == 0 && !shape.all_memory && !shape.exclusive &&
         shape.required.empty() &&
         shape.nodes.has_at_least(static_cast<std::int32_t>(cluster.nodes.size()));
}

RequestCache::OptionKey key_of(const Request& request, PartitionIndex partition, Seconds limit_s) {
  return {partition,
          limit_s,
          size_key(request),
          request.constraint + '\n' + request.reservation + '\n' + join(request.nodelist) + '\n' +
              join(request.exclude),
          request.gres,
          request.licenses};
}

}  // namespace

RequestCache::RequestCache(const SlurmConf& conf, const Accounts& accounts, const Billing& billing)
    : conf_(conf),
      accounts_(accounts),
      billing_(billing),
      empty_machine_(node_sizes(conf.cluster)),
      outlook_(empty_machine_),
      forget_at_size_(least_requests_kept) {
  for (NodeIndex node = 0; node < conf.cluster.nodes.size(); ++node) {
    nodes_by_name_[conf.cluster.nodes[node].name] = node;
  }
}

std::optional<NodeIndex> RequestCache::find_node(const std::string& name) const {
  const auto found = nodes_by_name_.find(name);
  return found == nodes_by_name_.end() ? std::nullopt : std::optional(found->second);
}

DenyReason RequestCache::narrow_to_named_nodes(const Request& request, const Partition& partition,
                                               Shape& shape) const {
  const Cluster& cluster = conf_.cluster;
  const auto has_them = [&](NodeIndex node) {
    return has_features(cluster.nodes[node].features, request.constraint);
  };
  if (!request.constraint.empty() && std::ranges::none_of(partition.nodes, has_them))
    return DenyReason::features;
  for (const std::string& name : request.exclude) {
    if (const auto node = find_node(name)) shape.nodes.erase(*node);
  }
  for (const std::string& name : request.nodelist) {
    const auto node = find_node(name);
    if (!node) return DenyReason::nodelist;
    if (std::ranges::count(shape.required, *node) == 0) shape.required.push_back(*node);
  }
  std::ranges::sort(shape.required);
  if (!shape.nodes.contains_all(shape.required)) return DenyReason::nodelist;
  return DenyReason::none;
}

const std::shared_ptr<const PartitionRequest>& RequestCache::option(const Request& request,
                                                                    PartitionIndex partition,
                                                                    Seconds limit_s) {
  auto& kept =
      options_[key_of(request, partition, conf_.priority.small_relative_to_time ? limit_s : 0)];
  if (kept) return kept;
  const Partition& own = conf_.cluster.partitions[partition];
  PartitionRequest made = {.partition = partition, .tier = own.priority_tier};
  made.shape = shape_in(conf_.cluster, own, request);
  made.denial = narrow_to_named_nodes(request, own, made.shape);
  if (made.denial == DenyReason::none) {
    if (std::ssize(made.shape.required) >= made.shape.max_nodes) {
      made.with_other_nodes = std::make_shared<const Shape>(made.shape);
      made.shape.nodes = NodeSet(conf_.cluster.nodes.size(), made.shape.required);
    }
    const UsableNodes room = {.nodes = made.shape.nodes, .free = empty_machine_.free()};
    outlook_.begin(made.shape, room);
    if (made.shape.min_nodes > made.shape.max_nodes || made.shape.min_nodes < own.min_nodes) {
      made.denial = DenyReason::node_count;
    } else if (!outlook_.fits()) {
      made.denial = DenyReason::size;
    } else {
      made.expected = expected_holding(conf_.cluster, made.shape);
      made.expected.billing = billing_.of(partition, made.expected, made.shape.licenses);
    }
  }
  made.takes_any_cpus = takes_any_cpus(made.shape, conf_.cluster);
  made.priority = request_priority(conf_, partition, made.shape, limit_s);
  kept = std::make_shared<const PartitionRequest>(std::move(made));
  return kept;
}

DenyReason RequestCache::denial_of(const PartitionRequest& option, const Owner& owner,
                                   Seconds limit_s, Access access) const {
  if (option.denial != DenyReason::none) return option.denial;
  const Partition& own = conf_.cluster.partitions[option.partition];
  if (access == Access::checked && !accounts_.may_use(owner, own)) {
    return DenyReason::access;
  }
  const auto exceeds_all = [this](const NamedCount& asked) {
    return std::ranges::none_of(conf_.cluster.licenses, [&](const NamedCount& all) {
      return all.name == asked.name && all.count >= asked.count;
    });
  };
  if (std::ranges::any_of(option.shape.licenses, exceeds_all)) return DenyReason::licenses;
  if (access != Access::overruled) {
    if (limit_s > own.max_time_s) return DenyReason::time_limit;
    const Limits limits = accounts_.job_limits(owner, option.partition);
    const auto is_exceeded = [&](const TresLimit& limit) {
      return Meter(conf_.cluster, limit.tres).read(option.expected, option.shape.licenses) >
             limit.most;
    };
    if (option.shape.cpus > limits.cpus_per_job || limit_s > limits.max_wall_s ||
        std::ranges::any_of(limits.others, is_exceeded))
      return DenyReason::job_limit;
  }
  if (own.state == PartitionState::down || own.state == PartitionState::inactive) {
    return DenyReason::partition_down;
  }
  return DenyReason::none;
}

DenyReason RequestCache::denial(const Request& request, const Owner& owner,
                                PartitionIndex partition, Seconds limit_s, Access access) {
  return denial_of(*option(request, partition, limit_s), owner, limit_s, access);
}

std::shared_ptr<const SizedRequest> RequestCache::demand(const Request& request, const Owner& owner,
                                                         std::span<const PartitionIndex> partitions,
                                                         Seconds limit_s, Access access) {
  if (options_.size() + demands_.size() >= forget_at_size_) forget_unused();
  SizedRequest made = {.denial = partitions.empty() ? DenyReason::no_partition : DenyReason::size};
  for (const PartitionIndex partition : partitions) {
    const std::shared_ptr<const PartitionRequest>& one = option(request, partition, limit_s);
    const DenyReason denial = denial_of(*one, owner, limit_s, access);
    made.denial = std::min(made.denial, denial);
    if (denial == DenyReason::none && std::ranges::count(made.options, one) == 0)
      made.options.push_back(one);
    if (denial == DenyReason::nodelist) made.strays.push_back(one);
  }
  std::ranges::sort(made.options, {},
                    [](const auto& one) { return std::pair(-one->tier, one->partition); });
  std::vector<const PartitionRequest*> options;
  for (const auto* list : {&made.options, &made.strays}) {
    for (const auto& one : *list) options.push_back(one.get());
  }
  auto& kept = demands_[{std::move(options), made.denial}];
  if (!kept) kept = std::make_shared<const SizedRequest>(std::move(made));
  return kept;
}

void RequestCache::forget_unused() {
  const auto is_unused = [](const auto& entry) { return entry.second.use_count() == 1; };
  std::erase_if(demands_, is_unused);
  std::erase_if(options_, is_unused);
  forget_at_size_ = least_requests_kept + (2 * (options_.size() + demands_.size()));
}

}  // namespace sjp::engine
