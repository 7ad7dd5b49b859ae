#include "model/placement/candidates.hpp"

#include <algorithm>
#include <bit>
#include <ranges>
#include "model/placement/node_ranks.hpp"

namespace sjp {
namespace {

void resize(FreeColumns& columns, std::size_t count) {
  columns.nodes.resize(count);
  columns.cpus.resize(count);
  columns.mem_mb.resize(count);
  columns.gpus.resize(count);
}

void set_row(FreeColumns& columns, std::size_t row, NodeIndex node, const Tres& free) {
  columns.nodes[row] = node;
  columns.cpus[row] = free.cpus;
  columns.mem_mb[row] = static_cast<double>(free.mem_mb);
  columns.gpus[row] = free.gpus;
}

/// Finds the nodes with a free CPU 64 at a time, so that no store waits on a load and no branch
/// turns on one.
void list_free(FreeColumns& columns, std::span<const NodeIndex> nodes, const Room& room) {
  resize(columns, nodes.size());
  std::size_t count = 0;
  while (!nodes.empty()) {
    const std::span block = nodes.first(std::min<std::size_t>(nodes.size(), 64));
    nodes = nodes.subspan(block.size());
    std::uint64_t free = 0;
    for (const NodeIndex node : block | std::views::reverse)
      free = 2 * free + (room.cpus[node] > 0 ? 1 : 0);
    for (; free != 0; free &= free - 1) {
      const NodeIndex node = block[static_cast<std::size_t>(std::countr_zero(free))];
      set_row(columns, count++, node, room.free(node));
    }
  }
  resize(columns, count);
}

/// A row that this leaves without a CPU stays, and has room for nothing.
void subtract_bookings(FreeColumns& columns, const std::vector<Booking>& bookings,
                       const JobSpan& span) {
  if (columns.nodes.empty()) return;
  // Both the nodes and the bookings ascend, so one pass serves for both.
  std::size_t row = 0;
  for (auto booking = std::ranges::lower_bound(bookings, columns.nodes.front(), {}, &Booking::node);
       booking != bookings.end() && booking->node <= columns.nodes.back(); ++booking) {
    while (columns.nodes[row] < booking->node) ++row;
    if (columns.nodes[row] != booking->node || !span.meets(*booking)) continue;
    set_row(columns, row, booking->node, columns.free(row) -= booking->held);
  }
}

/// Fills `own`, unless the cache has the columns as this job sees them.
const FreeColumns& free_columns(FreeColumns& own, const NodeKind& kind,
                                const std::optional<Tres>& need, const Candidates& job,
                                const JobSpan& span, ColumnCache* kept) {
  const Room& room = job.room;
  // The columns hold no generic resources, so a node that lacks the job's gets no row.
  const bool needs_gres = need && need->has_gres();
  if (job.eligible.allowed || needs_gres) {
    std::vector<NodeIndex> admitted;
    std::ranges::copy_if(kind.nodes, std::back_inserter(admitted), [&](NodeIndex node) {
      return job.eligible.admits(node) &&
             (!needs_gres || room_for(room, node, span).covers(need->gres));
    });
    list_free(own, admitted, room);
  } else if (kept == nullptr) {
    list_free(own, kind.nodes, room);
  } else if (std::ranges::none_of(room.bookings,
                                  [&](const Booking& one) { return span.meets(one); })) {
    return kept->of(kind, own.capacity, room);
  } else {
    own = kept->of(kind, own.capacity, room);
  }
  subtract_bookings(own, room.bookings, span);
  return own;
}

SJP_VECTORISED double least_of(std::span<const double> losses) {
  double least = no_room_loss;
#pragma omp simd reduction(min : least)
  // NOLINTNEXTLINE(modernize-loop-convert): g++ 12 cannot apply the pragma to a range loop.
  for (std::size_t row = 0; row < losses.size(); ++row) {
    least = losses[row] < least ? losses[row] : least;
  }
  return least;
}

template <class Fill>
Candidates candidates_with(const Table& table, const Room& room, const Eligibility& eligible,
                           Time now, const NodeRanks* ranks, ColumnCache* kept, Fill fill) {
  const Site& site = *table.site;
  Candidates candidates{.table = table,
                        .room = room,
                        .eligible = eligible,
                        .now = now,
                        .needs_a_pin = ranks != nullptr && ranks->needs_a_pin()};
  for (std::size_t option = 0; option < eligible.options.size(); ++option) {
    const std::vector<NodeKind>& kinds = site.partitions[eligible.options[option].partition].kinds;
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
      if (!kinds[kind].scored || (ranks != nullptr && ranks->spares(kinds[kind]))) continue;
      const std::optional<Tres>& need = eligible.options[option].needs[kind];
      FreeColumns& own = kept != nullptr ? kept->scratch(candidates.groups.size())
                                         : candidates.own_columns.emplace_front();
      own.capacity = room_when_empty(site.cluster, site.cluster.nodes[kinds[kind].example]);
      const FreeColumns& columns = fill(own, kinds[kind], need, candidates);
      if (!columns.nodes.empty()) candidates.groups.push_back({option, need, columns});
    }
  }
  return candidates;
}

Scoring scoring_of(const Candidates& candidates, const Tres& need) {
  return {.policy = candidates.table.site->settings.policy,
          .load = *candidates.table.load,
          .room = candidates.room,
          .now = candidates.now,
          .need = need,
          .limit_s = candidates.eligible.limit_s};
}

}  // namespace

const FreeColumns& ColumnCache::of(const NodeKind& kind, const Tres& capacity, const Room& room) {
  auto used = entries_ | std::views::take(used_);
  const auto found = std::ranges::find(used, &kind, &Entry::kind);
  if (found != used.end()) return found->columns;
  if (used_ == entries_.size()) entries_.emplace_back();
  Entry& entry = entries_[used_];
  entry.kind = &kind;
  entry.columns.capacity = capacity;
  list_free(entry.columns, kind.nodes, room);
  ++used_;
  return entry.columns;
}

void ColumnCache::update(NodeIndex node, const Room& room) {
  for (Entry& entry : entries_ | std::views::take(used_)) {
    const std::vector<NodeIndex>& nodes = entry.columns.nodes;
    const auto found = std::ranges::lower_bound(nodes, node);
    if (found == nodes.end() || *found != node) continue;
    set_row(entry.columns, static_cast<std::size_t>(found - nodes.begin()), node, room.free(node));
  }
}

void ColumnCache::forget() { used_ = 0; }

FreeColumns& ColumnCache::scratch(std::size_t nth) {
  if (nth == scratch_.size()) scratch_.emplace_back();
  return scratch_[nth];
}

void Candidates::losses(const NodeGroup& group, std::vector<double>& losses) const {
  score(scoring_of(*this, *group.need), group.columns, losses);
}

Costs Candidates::costs(const std::optional<Tres>& shape) const {
  Costs costs(eligible.options.size(), no_room_loss);
  std::vector<double> scratch;
  for (const NodeGroup& group : groups) {
    const std::optional<Tres>& need = shape ? shape : group.need;
    if (!need || !group.columns.capacity.covers(*need)) continue;
    score(scoring_of(*this, *need), group.columns, scratch);
    costs[group.option] = std::min(costs[group.option], least_of(scratch));
  }
  return costs;
}

std::int32_t Candidates::nodes_with_room(std::size_t option, std::int32_t most) const {
  std::int32_t count = 0;
  for (const NodeGroup& group : groups) {
    if (group.option != option || !group.need) continue;
    for (std::size_t row = 0; row < group.columns.nodes.size() && count < most; ++row) {
      count += group.columns.covers(row, *group.need) ? 1 : 0;
    }
  }
  return count;
}

Candidates candidates_now(const Table& table, const Room& room, const Eligibility& eligible,
                          std::uint32_t priority, Time now, ColumnCache* kept) {
  const JobSpan span{.ends_at = now + eligible.limit_s, .priority = priority};
  const NodeRanks ranks(*table.site, room, eligible, span);
  return candidates_with(table, room, eligible, now, &ranks, kept, [&](auto&... of_kind) -> auto& {
    return free_columns(of_kind..., span, kept);
  });
}

Candidates candidates_when_empty(const Table& table, const Eligibility& eligible, Time now) {
  return candidates_with(table, table.load->room, eligible, now, nullptr, nullptr,
                         [](FreeColumns& own, const NodeKind& kind, auto&...) -> auto& {
                           resize(own, 1);
                           set_row(own, 0, kind.example, own.capacity);
                           return own;
                         });
}

std::vector<std::size_t> cheap_enough(const Costs& costs, double tolerance, std::int32_t cpus) {
  std::vector<std::size_t> cheap;
  if (costs.empty()) return cheap;
  const double most = std::ranges::min(costs) + tolerance * cpus + loss_noise;
  for (std::size_t option = 0; option < costs.size(); ++option) {
    if (costs[option] != no_room_loss && costs[option] <= most) cheap.push_back(option);
  }
  return cheap;
}

}  // namespace sjp
