#include "model/placement/candidates.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

namespace sjp {
namespace {

void resize(Spots& spots, std::size_t count) {
  spots.nodes.resize(count);
  spots.cpus.resize(count);
  spots.mem_mb.resize(count);
  spots.gpus.resize(count);
}

void set_spot(Spots& spots, std::size_t spot, NodeIndex node, const Resources& free) {
  spots.nodes[spot] = node;
  spots.cpus[spot] = free.cpus;
  spots.mem_mb[spot] = static_cast<double>(free.mem_mb);
  spots.gpus[spot] = free.gpus;
}

/// Columns that surveys on this thread have finished with. Allocating and clearing new ones would
/// cost more than filling them.
thread_local std::vector<Spots> spare_spots;

Spots recycled_spots() {
  constexpr std::size_t most_spare = 256;
  spare_spots.reserve(most_spare);
  if (spare_spots.empty()) return {};
  Spots spots = std::move(spare_spots.back());
  spare_spots.pop_back();
  return spots;
}

/// Finds the nodes with a free CPU 64 at a time, so that no store waits on a load and no branch
/// turns on one.
void gather_free(Spots& spots, std::span<const NodeIndex> nodes, const Room& room) {
  resize(spots, nodes.size());
  std::size_t count = 0;
  while (!nodes.empty()) {
    const std::span block = nodes.first(std::min<std::size_t>(nodes.size(), 64));
    nodes = nodes.subspan(block.size());
    std::uint64_t free = 0;
    for (const NodeIndex node : block | std::views::reverse)
      free = 2 * free + (room.cpus[node] > 0 ? 1 : 0);
    for (; free != 0; free &= free - 1) {
      const NodeIndex node = block[static_cast<std::size_t>(std::countr_zero(free))];
      set_spot(spots, count++, node, room.free(node));
    }
  }
  resize(spots, count);
}

/// A spot that this leaves without a CPU stays, and has room for nothing.
void subtract_bookings(Spots& spots, const std::vector<Booking>& bookings, const Stay& stay) {
  if (spots.nodes.empty()) return;
  // Both the nodes and the bookings ascend, so one pass serves for both.
  std::size_t spot = 0;
  for (auto booking = std::ranges::lower_bound(bookings, spots.nodes.front(), {}, &Booking::node);
       booking != bookings.end() && booking->node <= spots.nodes.back(); ++booking) {
    while (spots.nodes[spot] < booking->node) ++spot;
    if (spots.nodes[spot] != booking->node || !stay.meets(*booking)) continue;
    set_spot(spots, spot, booking->node, spots.free(spot) -= booking->held);
  }
}

void gather(Patch& patch, const NodeKind& kind, const Room& room, const NodeFilter& filter,
            const Stay& stay, KeptSpots* kept) {
  if (!filter.empty()) {
    std::vector<NodeIndex> admitted;
    std::ranges::copy_if(kind.nodes, std::back_inserter(admitted),
                         [&](NodeIndex node) { return filter.admits(node); });
    gather_free(patch.own, admitted, room);
  } else if (kept == nullptr) {
    gather_free(patch.own, kind.nodes, room);
  } else if (std::ranges::none_of(room.bookings,
                                  [&](const Booking& one) { return stay.meets(one); })) {
    patch.kept = &kept->of(kind, patch.own.capacity, room);
    return;
  } else {
    patch.own = kept->of(kind, patch.own.capacity, room);
  }
  subtract_bookings(patch.own, room.bookings, stay);
}

SJP_VECTORISED double least_of(std::span<const double> losses) {
  double least = no_room_loss;
#pragma omp simd reduction(min : least)
  // NOLINTNEXTLINE(modernize-loop-convert): g++ 12 cannot apply the pragma to a range loop.
  for (std::size_t spot = 0; spot < losses.size(); ++spot) {
    least = losses[spot] < least ? losses[spot] : least;
  }
  return least;
}

template <class Fill>
Survey survey_with(const Table& table, const Room& room, const Offer& offer, Time now, Fill fill) {
  const Site& site = *table.site;
  Survey survey{.table = table, .room = room, .offer = offer, .now = now};
  for (std::size_t option = 0; option < offer.options.size(); ++option) {
    const std::vector<NodeKind>& kinds = site.partitions[offer.options[option].partition].kinds;
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
      if (!kinds[kind].scored) continue;
      Patch patch{
          .option = option, .need = offer.options[option].needs[kind], .own = recycled_spots()};
      patch.own.capacity = room_when_empty(site.cluster, site.cluster.nodes[kinds[kind].example]);
      fill(patch, kinds[kind]);
      if (patch.spots().nodes.empty()) {
        spare_spots.push_back(std::move(patch.own));
      } else {
        survey.patches.push_back(std::move(patch));
      }
    }
  }
  return survey;
}

Scoring scoring_of(const Survey& survey, const Resources& need) {
  return {.policy = survey.table.site->settings.policy,
          .load = *survey.table.load,
          .room = survey.room,
          .now = survey.now,
          .need = need,
          .limit_s = survey.offer.limit_s};
}

}  // namespace

const Spots& KeptSpots::of(const NodeKind& kind, const Resources& capacity, const Room& room) {
  auto used = entries_ | std::views::take(used_);
  const auto found = std::ranges::find(used, &kind, &Entry::kind);
  if (found != used.end()) return found->spots;
  if (used_ == entries_.size()) entries_.emplace_back();
  Entry& entry = entries_[used_];
  entry.kind = &kind;
  entry.spots.capacity = capacity;
  gather_free(entry.spots, kind.nodes, room);
  ++used_;
  return entry.spots;
}

void KeptSpots::update(NodeIndex node, const Room& room) {
  for (Entry& entry : entries_ | std::views::take(used_)) {
    const std::vector<NodeIndex>& nodes = entry.spots.nodes;
    const auto found = std::ranges::lower_bound(nodes, node);
    if (found == nodes.end() || *found != node) continue;
    set_spot(entry.spots, static_cast<std::size_t>(found - nodes.begin()), node, room.free(node));
  }
}

void KeptSpots::forget() { used_ = 0; }

Patches::~Patches() {
  // In reverse, so that the next survey finds each at about the size that it needs.
  for (; !empty() && spare_spots.size() < spare_spots.capacity(); pop_back()) {
    spare_spots.push_back(std::move(back().own));
  }
}

void Survey::losses(const Patch& patch, std::vector<double>& losses) const {
  score(scoring_of(*this, *patch.need), patch.spots(), losses);
}

Costs Survey::costs(const std::optional<Resources>& shape) const {
  Costs costs(offer.options.size(), no_room_loss);
  thread_local std::vector<double> scratch;
  for (const Patch& patch : patches) {
    const std::optional<Resources>& need = shape ? shape : patch.need;
    if (!need || !patch.spots().capacity.covers(*need)) continue;
    score(scoring_of(*this, *need), patch.spots(), scratch);
    costs[patch.option] = std::min(costs[patch.option], least_of(scratch));
  }
  return costs;
}

std::int32_t Survey::nodes_with_room(std::size_t option, std::int32_t most) const {
  std::int32_t count = 0;
  for (const Patch& patch : patches) {
    if (patch.option != option || !patch.need) continue;
    for (std::size_t spot = 0; spot < patch.spots().nodes.size() && count < most; ++spot) {
      count += patch.spots().covers(spot, *patch.need) ? 1 : 0;
    }
  }
  return count;
}

Survey survey_room(const Table& table, const Room& room, const Offer& offer, std::uint32_t priority,
                   Time now, KeptSpots* kept) {
  const Stay stay{.ends_at = now + offer.limit_s, .priority = priority};
  return survey_with(table, room, offer, now, [&](Patch& patch, const NodeKind& kind) {
    gather(patch, kind, room, offer.nodes, stay, kept);
  });
}

Survey survey_empty_cluster(const Table& table, const Offer& offer, Time now) {
  return survey_with(table, table.load->room, offer, now, [](Patch& patch, const NodeKind& kind) {
    resize(patch.own, 1);
    set_spot(patch.own, 0, kind.example, patch.own.capacity);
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
