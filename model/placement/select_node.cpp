#include "model/placement/select_node.hpp"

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

bool has_room_at(double loss) { return loss != no_room_loss; }

Seconds busy_s(const Survey& survey, NodeIndex node) {
  return std::max(survey.room.busy_until[node] - survey.now, minute_s);
}

double time_skew(const Survey& survey, NodeIndex node) {
  return std::max(
      1.0, static_cast<double>(survey.offer.limit_s) / static_cast<double>(busy_s(survey, node)));
}

/// A patch's spots as candidates, in columns. Where there is no room the skew is 1.
struct Entrants {
  const Patch* patch = nullptr;
  std::vector<double> losses;
  std::vector<double> skews;

  [[nodiscard]] Candidate at(std::uint32_t spot) const {
    return {patch, spot, patch->spots().nodes[spot], losses[spot], skews[spot]};
  }
};

SJP_VECTORISED void fill_skews(Entrants& entrants) {
  const Spots& spots = entrants.patch->spots();
  const double job_ratio = mb_per_cpu(*entrants.patch->need);
  entrants.skews.assign(entrants.losses.size(), 1);
  if (job_ratio <= 0) return;
#pragma omp simd
  for (std::size_t spot = 0; spot < entrants.losses.size(); ++spot) {
    const double has_mb = spots.mem_mb[spot];
    const double wants_mb = spots.cpus[spot] * job_ratio;
    const double skew =
        (has_mb > wants_mb ? has_mb : wants_mb) / (has_mb < wants_mb ? has_mb : wants_mb);
    entrants.skews[spot] = entrants.losses[spot] < no_room_loss ? skew : 1;
  }
}

/// The patches with room in the highest tier that has any.
std::vector<Entrants> entrants_of(const Survey& survey, const std::vector<std::size_t>& options) {
  const Site& site = *survey.table.site;
  const auto tier_of = [&](const Patch& patch) {
    return site.cluster.partitions[survey.offer.options[patch.option].partition].priority_tier;
  };
  const bool minds_tiers = !rule_of(site.settings.policy).keeps_all_partitions;
  std::vector<Entrants> all;
  for (const Patch& patch : survey.patches) {
    if (!patch.need || !std::ranges::binary_search(options, patch.option)) continue;
    if (minds_tiers && !all.empty() && tier_of(patch) < tier_of(*all.front().patch)) break;
    Entrants entrants{.patch = &patch};
    survey.losses(patch, entrants.losses);
    if (std::ranges::none_of(entrants.losses, has_room_at)) continue;
    fill_skews(entrants);
    for (std::size_t spot = 0; site.settings.pin.time_aware && spot < entrants.skews.size();
         ++spot) {
      if (has_room_at(entrants.losses[spot]))
        entrants.skews[spot] *= time_skew(survey, patch.spots().nodes[spot]);
    }
    all.push_back(std::move(entrants));
  }
  return all;
}

/// What the candidates have at best and at worst.
struct Field {
  bool any_up = false;
  double least_loss = no_room_loss;
  double worst_loss = -no_room_loss;
  double worst_skew = 1;
};

SJP_VECTORISED void take_in(Field& field, const Entrants& entrants) {
  double least_loss = field.least_loss;
  double worst_loss = field.worst_loss;
  double worst_skew = field.worst_skew;
#pragma omp simd reduction(min : least_loss) reduction(max : worst_loss, worst_skew)
  for (std::size_t spot = 0; spot < entrants.losses.size(); ++spot) {
    const double loss = entrants.losses[spot];
    const double real_loss = loss < no_room_loss ? loss : -no_room_loss;
    const double skew = entrants.skews[spot];
    least_loss = loss < least_loss ? loss : least_loss;
    worst_loss = real_loss > worst_loss ? real_loss : worst_loss;
    worst_skew = skew > worst_skew ? skew : worst_skew;
  }
  field = {.least_loss = least_loss, .worst_loss = worst_loss, .worst_skew = worst_skew};
}

Field field_of(const std::vector<Entrants>& all, const Room& room) {
  Field field;
  double least_up = no_room_loss;
  for (const Entrants& entrants : all) {
    take_in(field, entrants);
    for (std::size_t spot = 0; spot < entrants.losses.size(); ++spot) {
      if (entrants.losses[spot] < least_up &&
          room.condition[entrants.patch->spots().nodes[spot]] == NodeCondition::up) {
        least_up = entrants.losses[spot];
      }
    }
  }
  field.any_up = has_room_at(least_up);
  if (field.any_up) field.least_loss = least_up;
  return field;
}

/// Partitions may share a node, so two candidates can be one.
bool has_rival(const std::vector<Entrants>& all, NodeIndex node) {
  for (const Entrants& entrants : all) {
    for (std::size_t spot = 0; spot < entrants.losses.size(); ++spot) {
      if (has_room_at(entrants.losses[spot]) && entrants.patch->spots().nodes[spot] != node)
        return true;
    }
  }
  return false;
}

class Ranking {
 public:
  Ranking(const Survey& survey, const Field& field)
      : nodes_(survey.table.site->cluster.nodes),
        room_(survey.room),
        any_up_(field.any_up),
        most_loss_(field.least_loss + survey.table.site->settings.pin.min_gain + loss_noise) {}

  [[nodiscard]] double most_loss() const { return most_loss_; }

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
             const std::vector<Entrants>& all) {
  std::vector<Candidate> candidates;
  for (const Entrants& entrants : all) {
    for (std::uint32_t spot = 0; spot < entrants.losses.size(); ++spot) {
      if (has_room_at(entrants.losses[spot])) candidates.push_back(entrants.at(spot));
    }
  }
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
         .free = counted(survey.table.site->cluster, one.patch->spots().free(one.spot)),
         .loss = one.loss,
         .mismatch = std::log(one.skew),
         .finalist = ranking.is_finalist(one)});
  }
}

}  // namespace

std::optional<NodePick> pick_node(const Survey& survey, const std::vector<std::size_t>& options,
                                  Explanation* explanation) {
  const std::vector<Entrants> all = entrants_of(survey, options);
  const Field field = field_of(all, survey.room);
  const Ranking ranking(survey, field);
  std::optional<Candidate> winner;
  double skew_to_match = std::numeric_limits<double>::max();
  for (const Entrants& entrants : all) {
    for (std::uint32_t spot = 0; spot < entrants.skews.size(); ++spot) {
      // One test for both, since each alone is a coin's toss to the branch predictor.
      if (std::max(entrants.skews[spot] - skew_to_match,
                   entrants.losses[spot] - ranking.most_loss()) > 0)
        continue;
      const Candidate one = entrants.at(spot);
      if (!ranking.is_finalist(one) || (winner && !ranking.beats(one, *winner))) continue;
      winner = one;
      skew_to_match = one.skew;
    }
  }
  if (!winner) return std::nullopt;
  if (explanation != nullptr) explain(*explanation, survey, ranking, all);

  const Site& site = *survey.table.site;
  const PinSettings& pin = site.settings.pin;
  const bool gains = field.worst_loss - winner->loss >= pin.min_gain ||
                     std::log(field.worst_skew / winner->skew) >= pin.min_ratio_gain;
  // Left to itself, Slurm might take room that is kept for a gathered job.
  const bool is_planned = site.settings.gather.enabled;
  NodePick pick{.node = winner->node,
                .need = *winner->patch->need,
                .free = counted(site.cluster, winner->patch->spots().free(winner->spot)),
                .worth_a_pin = is_planned || (gains && has_rival(all, winner->node))};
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
  for_each_kind(*table.site, offer, [&](const Option& option, const auto& nodes, const auto& need) {
    const std::int32_t tier = cluster.partitions[option.partition].priority_tier;
    for (const NodeIndex node : nodes) {
      if (!offer.nodes.admits(node)) continue;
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
  });
  return best;
}

std::optional<NodePick> pick_holding_node(const Table& table, const Offer& offer) {
  const Cluster& cluster = table.site->cluster;
  const Room& room = table.load->room;
  const auto rank = [&](NodeIndex node) {
    const Resources& capacity = cluster.nodes[node].capacity;
    return std::tuple(capacity.cpus, capacity.mem_mb, node);
  };
  const auto is_usable = [&](NodeIndex node) {
    return room.condition[node] != NodeCondition::unavailable && offer.nodes.admits(node);
  };
  std::optional<NodePick> best;
  for_each_kind(*table.site, offer, [&](const Option&, const auto& nodes, const auto& need) {
    const auto node = std::find_if(nodes.rbegin(), nodes.rend(), is_usable);
    if (node == nodes.rend() || (best && rank(*node) <= rank(best->node))) return;
    best = {.node = *node,
            .need = need,
            .free = counted(cluster, room.free(*node)),
            .worth_a_pin = true,
            .holds = true};
  });
  return best;
}

}  // namespace sjp
