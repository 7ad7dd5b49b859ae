#include "sim/engine/queue/request_cache.hpp"

#include "model/slurm/constraint.hpp"
#include "model/slurm/job_size.hpp"
#include "model/util/strings.hpp"
#include "sim/engine/priority/priority.hpp"

namespace sjp::engine {
namespace {

/// Below this many, entries that no job uses are worth keeping for the next job like them.
constexpr std::size_t least_kept = 4096;

/// Far above any cluster, and low enough that no product of the two overflows.
constexpr std::int64_t most_cpus = 1 << 24;
constexpr std::int64_t most_mb = std::int64_t{1} << 36;

std::int32_t bounded(std::int64_t cpus) {
  return static_cast<std::int32_t>(std::min(cpus, most_cpus));
}

std::int64_t divided_up(std::int64_t amount, std::int64_t by) { return (amount + by - 1) / by; }

bool admits(const Names& allowed, const Names& denied, const std::string& name) {
  if (name.empty()) return true;
  return allowed.empty() ? !contains(denied, name) : contains(allowed, name);
}

/// Tasks, nodes and CPUs, before memory has its say. A task takes a multiple of `task_unit` CPUs.
Shape counted_shape(const Request& request, std::int32_t task_unit) {
  const std::int64_t per_node = bounded(request.tasks_per_node);
  const std::int64_t task_cpus =
      bounded(divided_up(std::max(request.cpus_per_task, 1), task_unit) * task_unit);
  auto nodes =
      std::max<std::int64_t>({bounded(request.min_nodes), std::ssize(request.nodelist), 1});
  if (per_node > 0) nodes = std::max(nodes, divided_up(request.tasks, per_node));
  const std::int64_t tasks =
      bounded(request.tasks > 0 ? std::max<std::int64_t>(request.tasks, nodes)
                                : nodes * std::max<std::int64_t>(per_node, 1));

  Shape shape = {.cpus = bounded(std::max<std::int64_t>(tasks * task_cpus, request.min_cpus)),
                 .task_cpus = bounded(task_cpus),
                 .least_cpus = bounded(task_cpus),
                 .min_nodes = bounded(nodes),
                 .max_nodes = bounded(per_node > 0 ? nodes : tasks)};
  if (request.max_nodes > 0) shape.max_nodes = std::min(shape.max_nodes, request.max_nodes);
  if (shape.max_nodes == 1) {
    shape.least_cpus = shape.cpus;
    if (shape.cpus % shape.task_cpus != 0) shape.task_cpus = 1;
  } else if (per_node > 0) {
    shape.least_cpus = bounded(tasks / nodes * task_cpus);
    shape.most_cpus = bounded(std::max(per_node * task_cpus, divided_up(shape.cpus, nodes)));
  }
  return shape;
}

/// `MaxMemPerCPU` gives a job more CPUs rather than less memory.
void fit_under(std::int64_t max_mb_per_cpu, Shape& shape) {
  const std::int64_t needed = bounded(divided_up(shape.memory.mb, max_mb_per_cpu));
  if (shape.memory.per_cpu && needed > 1) {
    shape.memory.mb = divided_up(shape.memory.mb, needed);
    for (std::int32_t* cpus :
         {&shape.cpus, &shape.task_cpus, &shape.least_cpus, &shape.most_cpus}) {
      *cpus = bounded(*cpus * needed);
    }
  } else if (!shape.memory.per_cpu && needed > shape.least_cpus) {
    shape.task_cpus = 1;
    shape.least_cpus = bounded(needed);
    shape.most_cpus = std::max(shape.most_cpus, shape.least_cpus);
    shape.cpus = std::max(shape.cpus, bounded(needed * shape.min_nodes));
  }
}

bool takes_any_cpus(const Shape& shape, const Cluster& cluster) {
  return shape.least_cpus == 1 && shape.min_nodes == 1 && shape.max_nodes >= shape.cpus &&
         shape.most_cpus >= shape.cpus && shape.gpus == 0 && shape.memory.mb == 0 &&
         !shape.all_memory && !shape.exclusive && shape.required.empty() &&
         shape.nodes.has_at_least(static_cast<std::int32_t>(cluster.nodes.size()));
}

RequestCache::OptionKey key_of(const Request& request, PartitionIndex partition, Seconds limit_s) {
  const Memory memory = request.memory.value_or(Memory{.mb = -1});
  return {partition,
          limit_s,
          {request.tasks, request.cpus_per_task, request.tasks_per_node, request.min_cpus,
           request.min_nodes, request.max_nodes, memory.mb, memory.per_cpu, request.gpus,
           request.exclusive},
          request.constraint + '\n' + request.reservation + '\n' + join(request.nodelist) + '\n' +
              join(request.exclude)};
}

}  // namespace

RequestCache::RequestCache(const SlurmConf& conf, const Accounts& accounts)
    : conf_(conf),
      accounts_(accounts),
      empty_machine_(node_sizes(conf.cluster)),
      outlook_(empty_machine_),
      forget_at_size_(least_kept) {
  for (NodeIndex node = 0; node < conf.cluster.nodes.size(); ++node) {
    nodes_by_name_[conf.cluster.nodes[node].name] = node;
  }
}

std::optional<NodeIndex> RequestCache::find_node(const std::string& name) const {
  const auto found = nodes_by_name_.find(name);
  return found == nodes_by_name_.end() ? std::nullopt : std::optional(found->second);
}

Seconds RequestCache::limit_s(const Request& request, PartitionIndex first) const {
  if (request.time_limit_s.value_or(0) > 0) return *request.time_limit_s;
  const Partition& partition = conf_.cluster.partitions[first];
  return std::min(partition.default_time_s.value_or(unlimited), partition.max_time_s);
}

Memory RequestCache::memory(const Request& request, PartitionIndex partition) const {
  return request.memory.value_or(
      default_memory(conf_.cluster, conf_.cluster.partitions[partition]));
}

Shape RequestCache::shape(const Request& request, PartitionIndex partition) const {
  const Cluster& cluster = conf_.cluster;
  const Partition& own = cluster.partitions[partition];
  const bool takes_cores = cluster.one_task_per_core && !own.nodes.empty();
  Shape shape =
      counted_shape(request, takes_cores ? empty_machine_.sizes()[own.nodes[0]].unit_cpus : 1);
  shape.max_nodes = std::min(shape.max_nodes, own.max_nodes);
  shape.gpus = request.gpus;
  shape.exclusive = request.exclusive || own.over_subscribe == OverSubscribe::exclusive;
  shape.reservation = request.reservation;
  if (cluster.counts_memory) {
    shape.memory = memory(request, partition);
    shape.memory.mb = std::clamp<std::int64_t>(shape.memory.mb, 0, most_mb);
    shape.all_memory = shape.memory.mb == 0;
    if (shape.all_memory) shape.memory = {};
    const Memory most = max_memory(cluster, own);
    if (most.per_cpu && most.mb > 0) fit_under(most.mb, shape);
  }
  shape.most_cpus = std::min(shape.most_cpus, own.max_cpus_per_node);
  return shape;
}

DenyReason RequestCache::find_nodes(const Request& request, PartitionIndex partition,
                                    Shape& shape) const {
  const Cluster& cluster = conf_.cluster;
  shape.nodes = NodeSet(cluster.nodes.size());
  bool any_has_features = false;
  for (const NodeIndex node : cluster.partitions[partition].nodes) {
    if (!request.constraint.empty() &&
        !has_features(cluster.nodes[node].features, request.constraint)) {
      continue;
    }
    any_has_features = true;
    const NodeSize& size = empty_machine_.sizes()[node];
    if (shape.offer(size, size.capacity) > 0 &&
        could_hold(cluster, cluster.partitions[partition], cluster.nodes[node],
                   shape.held(size, shape.least_cpus))) {
      shape.nodes.insert(node);
    }
  }
  if (!any_has_features && !request.constraint.empty()) return DenyReason::features;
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
  if (std::ssize(shape.required) >= shape.max_nodes) {
    shape.nodes = NodeSet(cluster.nodes.size(), shape.required);
  }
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
  made.shape = shape(request, partition);
  made.denial = find_nodes(request, partition, made.shape);
  if (made.denial == DenyReason::none) {
    const UsableNodes room = {.nodes = made.shape.nodes, .free = empty_machine_.free()};
    outlook_.begin(made.shape, room);
    if (made.shape.min_nodes > made.shape.max_nodes || made.shape.min_nodes < own.min_nodes) {
      made.denial = DenyReason::node_count;
    } else if (!outlook_.fits()) {
      made.denial = DenyReason::size;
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
  if (access == Access::checked && (!admits(own.allow_accounts, own.deny_accounts, owner.account) ||
                                    !admits(own.allow_qos, own.deny_qos, owner.qos_name))) {
    return DenyReason::access;
  }
  if (limit_s > own.max_time_s) return DenyReason::time_limit;
  const Limits limits = accounts_.job_limits(owner, option.partition);
  if (option.shape.cpus > limits.cpus_per_job || limit_s > limits.max_wall_s)
    return DenyReason::job_limit;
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
  forget_at_size_ = least_kept + (2 * (options_.size() + demands_.size()));
}

}  // namespace sjp::engine
