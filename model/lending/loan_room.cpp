#include "model/lending/loan_room.hpp"

#include <algorithm>

#include "model/room/free_resources.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

enum Resource : std::uint8_t { cpus, memory, gpus };

/// Sums of shares carry rounding, and a loan may take exactly what is spare.
constexpr double noise = 1e-9;

}  // namespace

bool is_plain(const Request& request, const Cluster& cluster) {
  return !request.conditional && !request.heterogeneous && !request.cron && !request.has_layout &&
         !request.shapes_node && request.reservation.empty() &&
         request.constraint.find_first_of("[*!") == npos && counts_all(cluster.gres, request.gres);
}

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

void LoanRoom::Pool::add(Shares& sum, const Amounts& amount, double times) const {
  for (const Resource at : {cpus, memory, gpus}) {
    if (capacity[at] > 0 && amount[at] != 0)
      sum[at] += times * static_cast<double>(amount[at]) / static_cast<double>(capacity[at]);
  }
}

LoanRoom::LoanRoom(const Table& table, const Layout& layout, std::span<const Lent> lent, Time now)
    : site_(*table.site), load_(*table.load), layout_(layout), now_(now), pools_(lent.size()) {
  const Room& room = load_.room;
  std::vector<Amounts> idle(pools_.size());
  for (const Layout::Piece& piece : layout.pieces()) {
    Amounts all{};
    Amounts free{};
    for (NodeIndex node = piece.first; node < piece.end; ++node) {
      if (room.condition[node] == NodeCondition::unavailable) continue;
      const Tres& capacity = layout.size_of(node).capacity;
      all = {all[cpus] + capacity.cpus, all[memory] + capacity.mem_mb, all[gpus] + capacity.gpus};
      free = {free[cpus] + std::max(room.cpus[node], 0),
              free[memory] + std::max<std::int64_t>(room.mem_mb[node], 0),
              free[gpus] + std::max(room.gpus[node], 0)};
    }
    if (!site_.cluster.counts_memory) all[memory] = free[memory] = 0;
    for (const PartitionIndex index : piece.partitions) {
      for (const Resource at : {cpus, memory, gpus}) {
        pools_[index].capacity[at] += all[at];
        idle[index][at] += free[at];
      }
    }
  }
  for (PartitionIndex index = 0; index < pools_.size(); ++index) {
    Pool& pool = pools_[index];
    pool.add(pool.idle, idle[index]);
    pool.add(pool.lent, lent[index].all);
    pool.add(pool.likely_long, lent[index].likely_long);
    pool.add(pool.maybe_long, lent[index].maybe_long);
  }
}

void LoanRoom::add_waiting(std::span<const PartitionIndex> partitions, const Tres& size,
                           std::int32_t jobs) {
  for (std::size_t at = 0; at < partitions.size(); ++at) {
    for (const PartitionIndex index : layout_.neighbours_of(partitions[at])) {
      const auto draws_on_it = [&](PartitionIndex own) {
        return std::ranges::binary_search(layout_.neighbours_of(own), index);
      };
      if (std::ranges::none_of(partitions.first(at), draws_on_it))
        pools_[index].add(pools_[index].waiting, size, jobs);
    }
  }
}

void LoanRoom::take(std::span<const NodeAllocation> shares) {
  if (!taken_ && !shares.empty()) taken_ = load_.room;
  for (const auto& [node, held] : shares) {
    taken_->take(node, held);
    for (const PartitionIndex index : layout_.partitions_with(node))
      pools_[index].add(pools_[index].idle, held, -1);
  }
}

void LoanRoom::add_loan(std::span<const NodeAllocation> shares, Length length) {
  take(shares);
  for (const auto& [node, held] : shares) {
    for (const PartitionIndex index : layout_.partitions_with(node)) {
      Pool& pool = pools_[index];
      pool.add(pool.lent, held);
      if (length.likely_s >= day_s) pool.add(pool.likely_long, held);
      if (length.limit_s >= day_s) pool.add(pool.maybe_long, held);
      pool.add(pool.just_lent, held);
    }
  }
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

bool LoanRoom::may_lend(PartitionIndex partition) const {
  const Pool& pool = pools_[partition];
  return pool.idle[cpus] - pool.waiting[cpus] + pool.just_lent[cpus] + (2 * noise) >=
         site_.settings.limits.min_idle_share;
}

Refusal LoanRoom::refusal_of(PartitionIndex partition, const Tres& size, Length length,
                             const Demand& demand) const {
  // Of a partition. The second bounds what a user can gain by running short jobs first.
  constexpr double likely_long_share = 0.25;
  constexpr double maybe_long_share = 0.5;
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

std::optional<LoanRoom::Place> LoanRoom::find(const Shape& shape, Seconds limit_s,
                                              const Request& request) {
  Search alone;
  const bool names_nodes = !request.exclude.empty() || !request.nodelist.empty();
  Search& search = names_nodes ? alone : searches_[{&shape, limit_s}];
  if (search.has_failed) return std::nullopt;

  const Room& left = room();
  const JobSpan span{.ends_at = now_ + limit_s};
  Shortfall lacking(shape);
  Place place;
  bool has_offer = false;
  const auto is_enough_with = [&](NodeIndex at) {
    if (at < search.first || left.cpus[at] < shape.least_cpus) return false;
    const NodeSize& size = layout_.size_of(at);
    if (shape.usable_cpus(size, left.free(at)) == 0) return false;
    const Node& node = site_.cluster.nodes[at];
    if (contains(request.exclude, node.name) ||
        (!request.nodelist.empty() && !contains(request.nodelist, node.name)) ||
        (!request.constraint.empty() && node.changes_features))
      return false;
    const std::int32_t usable = shape.usable_cpus(size, room_for(left, at, span));
    if (usable > 0 && !std::exchange(has_offer, true)) search.first = at;
    const std::int32_t count = lacking.wanted_of(usable);
    if (count == 0) return false;
    lacking.take(count);
    place.shares.push_back({at, shape.held(size, count)});
    place.held.tres += place.shares.back().held;
    ++place.held.nodes;
    return lacking.met();
  };
  if (shape.nodes.any_also_in(shape.nodes, is_enough_with)) return place;
  search.has_failed = true;
  return std::nullopt;
}

}  // namespace sjp
