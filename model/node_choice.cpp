#include "model/node_choice.hpp"

#include <algorithm>
#include <cmath>

namespace sjp {
namespace {

constexpr std::size_t max_explained_nodes = 20;

/// A node with room. `skew` is e to the mismatch, which orders alike and spares a logarithm.
struct Candidate {
  const Patch* patch = nullptr;
  std::uint32_t spot = 0;
  NodeIndex node = 0;
  double loss = 0;
  double skew = 1;
};

Seconds busy_s(const Survey& survey, NodeIndex node) {
  return std::max(survey.room.busy_until[node] - survey.now, minute_s);
}

double time_skew(const Survey& survey, NodeIndex node) {
  return std::max(
      1.0, static_cast<double>(survey.offer.limit_s) / static_cast<double>(busy_s(survey, node)));
}

void add_candidates(std::vector<Candidate>& candidates, const Survey& survey, const Patch& patch,
                    std::vector<double>& losses) {
  survey.losses(patch, losses);
  const Spots& spots = patch.spots;
  const double job_ratio = mb_per_cpu(*patch.need);
  const bool time_aware = survey.table.site->settings.pin.time_aware;
  candidates.reserve(candidates.size() + losses.size());
  for (std::uint32_t spot = 0; spot < losses.size(); ++spot) {
    if (losses[spot] == no_room_loss) continue;
    const double has_mb = spots.mem_mb[spot];
    const double wants_mb = spots.cpus[spot] * job_ratio;
    double skew = job_ratio > 0 ? std::max(has_mb, wants_mb) / std::min(has_mb, wants_mb) : 1;
    if (time_aware) skew *= time_skew(survey, spots.nodes[spot]);
    candidates.push_back({&patch, spot, spots.nodes[spot], losses[spot], skew});
  }
}

/// The nodes with room in the highest tier that has any.
std::vector<Candidate> candidates_of(const Survey& survey,
                                     const std::vector<std::size_t>& options) {
  const auto tier_of = [&](std::size_t option) {
    const PartitionIndex partition = survey.offer.options[option].partition;
    return survey.table.site->cluster.partitions[partition].priority_tier;
  };
  std::vector<Candidate> candidates;
  std::vector<double> losses;
  for (const Patch& patch : survey.patches) {
    if (!patch.need || !std::ranges::binary_search(options, patch.option)) continue;
    if (!candidates.empty() && tier_of(patch.option) < tier_of(candidates.front().patch->option)) {
      break;
    }
    add_candidates(candidates, survey, patch, losses);
  }
  return candidates;
}

/// What the candidates have at best and at worst.
struct Field {
  bool any_up = false;
  bool several = false;
  double least_loss = no_room_loss;
  double worst_loss = -no_room_loss;
  double worst_skew = 1;
};

Field field_of(const std::vector<Candidate>& candidates, const Room& room) {
  Field field;
  double least_asleep = no_room_loss;
  for (const Candidate& one : candidates) {
    const bool up = room.condition[one.node] == NodeCondition::up;
    field.any_up |= up;
    field.several |= one.node != candidates.front().node;
    double& least = up ? field.least_loss : least_asleep;
    least = std::min(least, one.loss);
    field.worst_loss = std::max(field.worst_loss, one.loss);
    field.worst_skew = std::max(field.worst_skew, one.skew);
  }
  if (!field.any_up) field.least_loss = least_asleep;
  return field;
}

class Ranking {
 public:
  Ranking(const Survey& survey, const Field& field)
      : nodes_(survey.table.site->cluster.nodes),
        room_(survey.room),
        any_up_(field.any_up),
        most_loss_(field.least_loss + survey.table.site->settings.pin.min_gain + loss_noise) {}

  [[nodiscard]] bool is_finalist(const Candidate& one) const {
    return one.loss <= most_loss_ && (!any_up_ || room_.condition[one.node] == NodeCondition::up);
  }

  /// Of two finalists, or two others.
  [[nodiscard]] bool beats(const Candidate& one, const Candidate& other) const {
    if (one.skew != other.skew) return one.skew < other.skew;
    if (one.loss != other.loss) return one.loss < other.loss;
    return nodes_[one.node].name < nodes_[other.node].name;
  }

 private:
  const std::vector<Node>& nodes_;
  const Room& room_;
  bool any_up_;
  double most_loss_;
};

void explain(Explanation& explanation, const Survey& survey, const Ranking& ranking,
             std::vector<Candidate> candidates) {
  std::ranges::sort(candidates, [&](const Candidate& one, const Candidate& other) {
    if (ranking.is_finalist(one) != ranking.is_finalist(other)) return ranking.is_finalist(one);
    if (!ranking.is_finalist(one) && one.loss != other.loss) return one.loss < other.loss;
    return ranking.beats(one, other);
  });
  const auto repeats = std::ranges::unique(candidates, {}, &Candidate::node);
  candidates.resize(std::min(candidates.size() - repeats.size(), max_explained_nodes));
  for (const Candidate& one : candidates) {
    explanation.nodes.push_back(
        {.name = survey.table.site->cluster.nodes[one.node].name,
         .free = counted(survey.table.site->cluster, one.patch->spots.free(one.spot)),
         .loss = one.loss,
         .mismatch = std::log(one.skew),
         .finalist = ranking.is_finalist(one)});
  }
}

}  // namespace

std::optional<NodePick> pick_node(const Survey& survey, const std::vector<std::size_t>& options,
                                  Explanation* explanation) {
  const std::vector<Candidate> candidates = candidates_of(survey, options);
  const Field field = field_of(candidates, survey.room);
  const Ranking ranking(survey, field);
  const Candidate* winner = nullptr;
  for (const Candidate& one : candidates) {
    if (ranking.is_finalist(one) && (winner == nullptr || ranking.beats(one, *winner))) {
      winner = &one;
    }
  }
  if (winner == nullptr) return std::nullopt;
  if (explanation != nullptr) explain(*explanation, survey, ranking, candidates);

  const Site& site = *survey.table.site;
  const PinSettings& pin = site.settings.pin;
  const bool gains = field.worst_loss - winner->loss >= pin.min_gain ||
                     std::log(field.worst_skew / winner->skew) >= pin.min_ratio_gain;
  NodePick pick{.node = winner->node,
                .need = *winner->patch->need,
                .free = counted(site.cluster, winner->patch->spots.free(winner->spot)),
                .worth_a_pin = field.several && gains};
  if (pin.time_aware) {
    pick.time_penalty = std::log(time_skew(survey, pick.node));
    pick.busy_s = busy_s(survey, pick.node);
  }
  return pick;
}

std::optional<NodePick> pick_node_to_wait_for(const Table& table, const Room& room,
                                              const Offer& offer, Time now) {
  const Cluster& cluster = table.site->cluster;
  std::optional<NodePick> best;
  std::int32_t best_tier = 0;
  for (const Option& option : offer.options) {
    const std::int32_t tier = cluster.partitions[option.partition].priority_tier;
    const std::vector<NodeKind>& kinds = table.site->partitions[option.partition].kinds;
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
      if (!kinds[kind].scored || !option.needs[kind]) continue;
      for (const NodeIndex node : kinds[kind].nodes) {
        if (!offer.nodes.admits(node)) continue;
        const Resources& need = *option.needs[kind];
        const Time eta = projected_start(*table.load, room, node, need, offer.limit_s, now);
        if (eta >= never) continue;
        const bool wins_tie = best && eta == *best->eta && tier == best_tier &&
                              cluster.nodes[node].name < cluster.nodes[best->node].name;
        if (best && eta >= *best->eta && !wins_tie) continue;
        best = {.node = node,
                .need = need,
                .free = counted(cluster, room.free(node)),
                .worth_a_pin = true,
                .eta = eta};
        best_tier = tier;
      }
    }
  }
  return best;
}

}  // namespace sjp
