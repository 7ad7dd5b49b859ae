#include "model/survey.hpp"

#include <algorithm>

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

void gather(Spots& spots, const NodeKind& kind, const Room& room, const NodeFilter& filter,
            const Stay& stay) {
  resize(spots, kind.nodes.size());
  const bool filters = !filter.empty();
  // Both the nodes and the bookings ascend, so one pass serves for both.
  auto booking = std::ranges::lower_bound(room.bookings, kind.example, {}, &Booking::node);
  std::size_t count = 0;
  for (const NodeIndex node : kind.nodes) {
    if (filters && !filter.admits(node)) continue;
    Resources free = room.free(node);
    for (; booking != room.bookings.end() && booking->node <= node; ++booking) {
      if (booking->node == node && stay.meets(*booking)) free -= booking->held;
    }
    set_spot(spots, count, node, free);
    count += free.cpus > 0 ? 1 : 0;
  }
  resize(spots, count);
}

template <class Fill>
Survey survey_with(const Table& table, const Room& room, const Offer& offer, Time now, Fill fill) {
  const Site& site = *table.site;
  Survey survey{.table = table, .room = room, .offer = offer, .now = now};
  for (std::size_t option = 0; option < offer.options.size(); ++option) {
    const std::vector<NodeKind>& kinds = site.partitions[offer.options[option].partition].kinds;
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
      if (!kinds[kind].scored) continue;
      Patch patch{.option = option, .need = offer.options[option].needs[kind]};
      patch.spots.capacity = room_when_empty(site.cluster, site.cluster.nodes[kinds[kind].example]);
      fill(patch.spots, kinds[kind]);
      if (!patch.spots.nodes.empty()) survey.patches.push_back(std::move(patch));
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

void Survey::losses(const Patch& patch, std::vector<double>& losses) const {
  score(scoring_of(*this, *patch.need), patch.spots, losses);
}

Costs Survey::costs(const std::optional<Resources>& shape) const {
  Costs costs(offer.options.size(), no_room_loss);
  std::vector<double> scratch;
  for (const Patch& patch : patches) {
    const std::optional<Resources>& need = shape ? shape : patch.need;
    if (!need || !patch.spots.capacity.covers(*need)) continue;
    score(scoring_of(*this, *need), patch.spots, scratch);
    costs[patch.option] = std::min(costs[patch.option], std::ranges::min(scratch));
  }
  return costs;
}

std::int32_t Survey::nodes_with_room(std::size_t option, std::int32_t most) const {
  std::int32_t count = 0;
  for (const Patch& patch : patches) {
    if (patch.option != option || !patch.need) continue;
    for (std::size_t spot = 0; spot < patch.spots.nodes.size() && count < most; ++spot) {
      count += patch.spots.covers(spot, *patch.need) ? 1 : 0;
    }
  }
  return count;
}

Survey survey_room(const Table& table, const Room& room, const Offer& offer, std::uint32_t priority,
                   Time now) {
  const Stay stay{.ends_at = now + offer.limit_s, .priority = priority};
  return survey_with(table, room, offer, now, [&](Spots& spots, const NodeKind& kind) {
    gather(spots, kind, room, offer.nodes, stay);
  });
}

Survey survey_empty_cluster(const Table& table, const Offer& offer, Time now) {
  return survey_with(table, table.load->room, offer, now, [](Spots& spots, const NodeKind& kind) {
    resize(spots, 1);
    set_spot(spots, 0, kind.example, spots.capacity);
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
