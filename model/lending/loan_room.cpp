#include "model/lending/loan_room.hpp"

#include <algorithm>

#include "model/room/free_resources.hpp"

namespace sjp {
namespace {

enum Resource : std::uint8_t { cpus, memory, gpus };

bool needs_the_same(const Request& one, const Request& other) {
  const auto needs = [](const Request& it) {
    return std::tie(it.min_cpus, it.memory, it.tasks, it.cpus_per_task, it.tasks_per_node,
                    it.min_nodes, it.max_nodes, it.gpus, it.exclusive, it.time_limit_s, it.gres,
                    it.constraint, it.nodelist, it.exclude);
  };
  return needs(one) == needs(other);
}

}  // namespace

Holding expected_in(const Site& site, PartitionIndex partition, const Request& request) {
  const Cluster& cluster = site.cluster;
  const std::vector<NodeKind>& kinds = site.partitions[partition].kinds;
  const Node node =
      kinds.empty() ? Node{}
                    : Node{.capacity = cluster.nodes[kinds[0].example].capacity,
                           .threads_per_core = cluster.nodes[kinds[0].example].threads_per_core};
  const JobSize size =
      size_in(cluster, cluster.partitions[partition], request, node.threads_per_core);
  const auto nodes = static_cast<std::int32_t>(
      std::clamp<std::int64_t>(divided_up(size.cpus, std::max(node.capacity.cpus, 1)),
                               size.min_nodes, std::max(size.min_nodes, size.max_nodes)));
  Holding all{.tres = size.held(packed_size_of(cluster, node),
                                static_cast<std::int32_t>(divided_up(size.cpus, nodes))),
              .nodes = nodes};
  all.tres.combine({}, [nodes](auto each, auto) { return each * nodes; });
  return all;
}

Neighbours neighbours_in(const Cluster& cluster) {
  Neighbours all(cluster.partitions.size());
  for (PartitionIndex one = 0; one < all.size(); ++one) {
    for (PartitionIndex other = 0; other < all.size(); ++other) {
      if (share_a_node(cluster.partitions[one], cluster.partitions[other]))
        all[one].push_back(other);
    }
  }
  return all;
}

void LoanRoom::Pool::add(Shares& sum, const Tres& amount, double times) const {
  const auto part = [times](auto some, auto all) {
    return all > 0 ? times * static_cast<double>(some) / static_cast<double>(all) : 0;
  };
  sum[cpus] += part(amount.cpus, capacity.cpus);
  sum[memory] += part(amount.mem_mb, capacity.mem_mb);
  sum[gpus] += part(amount.gpus, capacity.gpus);
}

LoanRoom::LoanRoom(const Table& table, const Neighbours& neighbours, Time now)
    : site_(*table.site), neighbours_(neighbours), now_(now), room_(table.load->room) {
  for (const Partition& partition : site_.cluster.partitions) {
    Pool& pool = pools_.emplace_back();
    BasicTres idle;
    for (const NodeIndex node : partition.nodes) {
      if (room_.condition[node] == NodeCondition::unavailable) continue;
      const Tres& all = site_.cluster.nodes[node].capacity;
      BasicTres{all.cpus, all.gpus, all.mem_mb}.add_to(pool.capacity);
      idle.cpus += std::max(room_.cpus[node], 0);
      idle.gpus += std::max(room_.gpus[node], 0);
      if (site_.cluster.counts_memory) idle.mem_mb += std::max<std::int64_t>(room_.mem_mb[node], 0);
    }
    pool.capacity = as_counted(site_.cluster, pool.capacity);
    pool.add(pool.idle, idle.tres());
  }
}

void LoanRoom::add_waiting(std::span<const PartitionIndex> partitions, const Tres& size,
                           std::int32_t jobs) {
  for (PartitionIndex index = 0; index < pools_.size(); ++index) {
    const auto draws_on_it = [&](PartitionIndex own) {
      return std::ranges::binary_search(neighbours_[own], index);
    };
    if (std::ranges::any_of(partitions, draws_on_it))
      pools_[index].add(pools_[index].waiting, size, jobs);
  }
}

template <class Visit>
void LoanRoom::for_each_pool(PartitionIndex partition, std::span<const NodeAllocation> shares,
                             Visit visit) {
  for (const auto& [node, held] : shares) {
    for (const PartitionIndex index : neighbours_[partition]) {
      if (index == partition ||
          std::ranges::binary_search(site_.cluster.partitions[index].nodes, node))
        visit(pools_[index], held);
    }
  }
}

void LoanRoom::take(PartitionIndex partition, std::span<const NodeAllocation> shares) {
  for (const auto& [node, held] : shares) room_.take(node, held);
  for_each_pool(partition, shares,
                [](Pool& pool, const Tres& held) { pool.add(pool.idle, held, -1); });
}

void LoanRoom::add_loan(PartitionIndex partition, std::span<const NodeAllocation> shares,
                        Length length, bool runs) {
  if (!runs) take(partition, shares);
  for_each_pool(partition, shares, [&](Pool& pool, const Tres& held) {
    pool.add(pool.lent, held);
    if (length.likely_s >= day_s) pool.add(pool.likely_long, held);
    if (length.limit_s >= day_s) pool.add(pool.maybe_long, held);
    if (!runs) pool.add(pool.just_lent, held);
  });
}

Shares LoanRoom::wanted_in(PartitionIndex partition) const {
  const Pool& pool = pools_[partition];
  Shares wanted{};
  for (const Resource at : {cpus, memory, gpus})
    wanted[at] = std::clamp(1 - pool.idle[at] - pool.lent[at] + pool.waiting[at], 0.0, 1.0);
  return wanted;
}

bool LoanRoom::has_spare(PartitionIndex partition) const {
  const Pool& pool = pools_[partition];
  return pool.idle[cpus] - pool.waiting[cpus] > site_.settings.limits.headroom;
}

Refusal LoanRoom::refusal_of(PartitionIndex partition, const Tres& size, Length length,
                             const Demand& demand) const {
  // Of a partition. The second bounds what a user can gain by running short jobs first.
  constexpr double likely_long_share = 0.25;
  constexpr double maybe_long_share = 0.5;
  // Sums of shares carry rounding, and a loan may take exactly what is spare.
  constexpr double noise = 1e-9;
  const LimitsSettings& limits = site_.settings.limits;
  const Pool& pool = pools_[partition];
  Shares asked{};
  pool.add(asked, size);
  const Shares rise = demand.likely_rise(length.likely_s);
  Refusal refusal = Refusal::none;
  for (const Resource at : {cpus, memory, gpus}) {
    if (asked[at] == 0) continue;
    if (pool.idle[at] + noise < asked[at]) return Refusal::no_room;
    const double spare = pool.idle[at] - pool.waiting[at] + noise;
    const auto passes = [&](Seconds length_s, const Shares& held, double share) {
      return length_s >= day_s && held[at] + asked[at] > share + noise;
    };
    if (spare + pool.just_lent[at] < limits.min_idle_share ||
        spare - asked[at] < std::max(limits.headroom, rise[at])) {
      refusal = Refusal::kept_back;
    } else if (refusal == Refusal::none &&
               (passes(length.likely_s, pool.likely_long, likely_long_share) ||
                passes(length.limit_s, pool.maybe_long, maybe_long_share))) {
      refusal = Refusal::long_loans;
    }
  }
  return refusal;
}

std::optional<LoanRoom::Place> LoanRoom::find(PartitionIndex partition, const Request& request) {
  const auto is_like_it = [&](const auto& one) {
    return one.first == partition && needs_the_same(*one.second, request);
  };
  if (std::ranges::any_of(without_room_, is_like_it)) return std::nullopt;

  const Cluster& cluster = site_.cluster;
  const Shape shape = shape_in(cluster, cluster.partitions[partition], request);
  const JobSpan span{.ends_at = now_ + time_limit_in(cluster.partitions[partition], request)};
  Shortfall lacking(shape);
  Place place;
  const auto is_enough_with = [&](NodeIndex at) {
    const Node& node = cluster.nodes[at];
    if (room_.cpus[at] <= 0 || contains(request.exclude, node.name) ||
        (!request.nodelist.empty() && !contains(request.nodelist, node.name)) ||
        (!request.constraint.empty() && node.changes_features))
      return false;
    const NodeSize size = packed_size_of(cluster, node);
    const std::int32_t count =
        lacking.wanted_of(shape.usable_cpus(size, room_for(room_, at, span)));
    if (count == 0) return false;
    lacking.take(count);
    place.shares.push_back({at, shape.held(size, count)});
    place.held.tres += place.shares.back().held;
    ++place.held.nodes;
    return lacking.met();
  };
  if (shape.nodes.any_also_in(shape.nodes, is_enough_with)) return place;
  without_room_.emplace_back(partition, &request);
  return std::nullopt;
}

}  // namespace sjp
