#include "model/placement/select_node.hpp"

#include <algorithm>
#include <cmath>

namespace sjp {
namespace {

constexpr std::size_t max_explained_nodes = 20;

/// A node with room. `skew` is e to the mismatch, which orders alike and spares a logarithm.
struct ScoredNode {
  const NodeGroup* group = nullptr;
  std::uint32_t row = 0;
  NodeIndex node = 0;
  double loss = 0;
  double skew = 1;
};

bool has_room_at(double loss) { return loss != no_room_loss; }

Seconds busy_s(const Candidates& candidates, NodeIndex node) {
  return std::max(candidates.room.busy_until[node] - candidates.now, minute_s);
}

double time_skew(const Candidates& candidates, NodeIndex node) {
  return std::max(1.0, static_cast<double>(candidates.eligible.limit_s) /
                           static_cast<double>(busy_s(candidates, node)));
}

/// A group's nodes as candidates, in columns. Where there is no room the skew is 1.
struct ScoredNodes {
  const NodeGroup* group = nullptr;
  std::vector<double> losses;
  std::vector<double> skews;

  [[nodiscard]] ScoredNode at(std::uint32_t row) const {
    return {group, row, group->columns.nodes[row], losses[row], skews[row]};
  }
};

SJP_VECTORISED void fill_skews(ScoredNodes& scored) {
  const FreeColumns& columns = scored.group->columns;
  const double job_ratio = mb_per_cpu(*scored.group->need);
  scored.skews.assign(scored.losses.size(), 1);
  if (job_ratio <= 0) return;
#pragma omp simd
  for (std::size_t row = 0; row < scored.losses.size(); ++row) {
    const double has_mb = columns.mem_mb[row];
    const double wants_mb = columns.cpus[row] * job_ratio;
    const double skew =
        (has_mb > wants_mb ? has_mb : wants_mb) / (has_mb < wants_mb ? has_mb : wants_mb);
    scored.skews[row] = scored.losses[row] < no_room_loss ? skew : 1;
  }
}

/// The groups with room in the highest tier that has any.
std::vector<ScoredNodes> scored_nodes(const Candidates& candidates,
                                      const std::vector<std::size_t>& options) {
  const Site& site = *candidates.table.site;
  const auto tier_of = [&](const NodeGroup& group) {
    return site.cluster.partitions[candidates.eligible.options[group.option].partition]
        .priority_tier;
  };
  const bool minds_tiers = !rule_of(site.settings.policy).keeps_all_partitions;
  std::vector<ScoredNodes> all;
  for (const NodeGroup& group : candidates.groups) {
    if (!group.need || !std::ranges::binary_search(options, group.option)) continue;
    if (minds_tiers && !all.empty() && tier_of(group) < tier_of(*all.front().group)) break;
    ScoredNodes scored{.group = &group};
    candidates.losses(group, scored.losses);
    if (std::ranges::none_of(scored.losses, has_room_at)) continue;
    fill_skews(scored);
    for (std::size_t row = 0; site.settings.pin.time_aware && row < scored.skews.size(); ++row) {
      if (has_room_at(scored.losses[row]))
        scored.skews[row] *= time_skew(candidates, group.columns.nodes[row]);
    }
    all.push_back(std::move(scored));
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

SJP_VECTORISED void take_in(Field& field, const ScoredNodes& scored) {
  double least_loss = field.least_loss;
  double worst_loss = field.worst_loss;
  double worst_skew = field.worst_skew;
#pragma omp simd reduction(min : least_loss) reduction(max : worst_loss, worst_skew)
  for (std::size_t row = 0; row < scored.losses.size(); ++row) {
    const double loss = scored.losses[row];
    const double real_loss = loss < no_room_loss ? loss : -no_room_loss;
    const double skew = scored.skews[row];
    least_loss = loss < least_loss ? loss : least_loss;
    worst_loss = real_loss > worst_loss ? real_loss : worst_loss;
    worst_skew = skew > worst_skew ? skew : worst_skew;
  }
  field = {.least_loss = least_loss, .worst_loss = worst_loss, .worst_skew = worst_skew};
}

Field field_of(const std::vector<ScoredNodes>& all, const Room& room) {
  Field field;
  double least_up = no_room_loss;
  for (const ScoredNodes& scored : all) {
    take_in(field, scored);
    for (std::size_t row = 0; row < scored.losses.size(); ++row) {
      if (scored.losses[row] < least_up &&
          room.condition[scored.group->columns.nodes[row]] == NodeCondition::up) {
        least_up = scored.losses[row];
      }
    }
  }
  field.any_up = has_room_at(least_up);
  if (field.any_up) field.least_loss = least_up;
  return field;
}

/// Partitions may share a node, so two candidates can be one.
bool has_rival(const std::vector<ScoredNodes>& all, NodeIndex node) {
  for (const ScoredNodes& scored : all) {
    for (std::size_t row = 0; row < scored.losses.size(); ++row) {
      if (has_room_at(scored.losses[row]) && scored.group->columns.nodes[row] != node) return true;
    }
  }
  return false;
}

/// Slurm looks for the closest fit by CPUs. Of nodes that tie in that, it may take the worst.
double loss_left_to_slurm(const std::vector<ScoredNodes>& all) {
  double fewest_cpus = std::numeric_limits<double>::max();
  double loss = 0;
  for (const ScoredNodes& scored : all) {
    for (std::size_t row = 0; row < scored.losses.size(); ++row) {
      const double cpus = scored.group->columns.cpus[row];
      if (cpus > fewest_cpus || !has_room_at(scored.losses[row])) continue;
      loss = cpus < fewest_cpus ? scored.losses[row] : std::max(loss, scored.losses[row]);
      fewest_cpus = cpus;
    }
  }
  return loss;
}

class Ranking {
 public:
  Ranking(const Candidates& candidates, const Field& field)
      : nodes_(candidates.table.site->cluster.nodes),
        room_(candidates.room),
        any_up_(field.any_up),
        most_loss_(field.least_loss + candidates.table.site->settings.pin.min_gain + loss_noise) {}

  [[nodiscard]] double most_loss() const { return most_loss_; }

  [[nodiscard]] bool is_finalist(const ScoredNode& one) const {
    return one.loss <= most_loss_ && (!any_up_ || room_.condition[one.node] == NodeCondition::up);
  }

  /// Of two finalists, or two others.
  [[nodiscard]] bool beats(const ScoredNode& one, const ScoredNode& other) const {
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

void explain(Explanation& explanation, const Candidates& candidates, const Ranking& ranking,
             const std::vector<ScoredNodes>& all) {
  std::vector<ScoredNode> ranked;
  for (const ScoredNodes& scored : all) {
    for (std::uint32_t row = 0; row < scored.losses.size(); ++row) {
      if (has_room_at(scored.losses[row])) ranked.push_back(scored.at(row));
    }
  }
  std::ranges::sort(ranked, [&](const ScoredNode& one, const ScoredNode& other) {
    if (ranking.is_finalist(one) != ranking.is_finalist(other)) return ranking.is_finalist(one);
    if (!ranking.is_finalist(one) && one.loss != other.loss) return one.loss < other.loss;
    return ranking.beats(one, other);
  });
  const auto repeats = std::ranges::unique(ranked, {}, &ScoredNode::node);
  ranked.resize(std::min(ranked.size() - repeats.size(), max_explained_nodes));
  for (const ScoredNode& one : ranked) {
    explanation.nodes.push_back(
        {.name = candidates.table.site->cluster.nodes[one.node].name,
         .free = as_counted(candidates.table.site->cluster, one.group->columns.free(one.row)),
         .loss = one.loss,
         .mismatch = std::log(one.skew),
         .finalist = ranking.is_finalist(one)});
  }
}

}  // namespace

std::optional<NodePick> pick_node(const Candidates& candidates,
                                  const std::vector<std::size_t>& options,
                                  Explanation* explanation) {
  const std::vector<ScoredNodes> all = scored_nodes(candidates, options);
  const Field field = field_of(all, candidates.room);
  const Ranking ranking(candidates, field);
  std::optional<ScoredNode> winner;
  double skew_to_match = std::numeric_limits<double>::max();
  for (const ScoredNodes& scored : all) {
    for (std::uint32_t row = 0; row < scored.skews.size(); ++row) {
      // One test for both, since each alone is a coin's toss to the branch predictor.
      if (std::max(scored.skews[row] - skew_to_match, scored.losses[row] - ranking.most_loss()) > 0)
        continue;
      const ScoredNode one = scored.at(row);
      if (!ranking.is_finalist(one) || (winner && !ranking.beats(one, *winner))) continue;
      winner = one;
      skew_to_match = one.skew;
    }
  }
  if (!winner) return std::nullopt;
  if (explanation != nullptr) explain(*explanation, candidates, ranking, all);

  const Site& site = *candidates.table.site;
  const PinSettings& pin = site.settings.pin;
  const bool gains = rule_of(site.settings.policy).rivals_slurm
                         ? loss_left_to_slurm(all) - winner->loss >= pin.min_gain
                         : field.worst_loss - winner->loss >= pin.min_gain ||
                               std::log(field.worst_skew / winner->skew) >= pin.min_ratio_gain;
  NodePick pick{.node = winner->node,
                .need = *winner->group->need,
                .free = as_counted(site.cluster, winner->group->columns.free(winner->row)),
                .worth_a_pin = candidates.needs_a_pin || (gains && has_rival(all, winner->node))};
  if (pin.time_aware) {
    pick.time_penalty = std::log(time_skew(candidates, pick.node));
    pick.busy_s = busy_s(candidates, pick.node);
  }
  return pick;
}

std::optional<NodePick> pick_node_to_wait_for(const Table& table, const Room& room,
                                              const Eligibility& eligible, Time now) {
  const Cluster& cluster = table.site->cluster;
  std::optional<NodePick> best;
  std::int32_t best_tier = 0;
  StartProjector projector(*table.load, room, eligible.limit_s, now);
  for (const EligiblePartition& option : eligible.options) {
    const std::int32_t tier = cluster.partitions[option.partition].priority_tier;
    const std::vector<NodeKind>& kinds = table.site->partitions[option.partition].kinds;
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
      const std::optional<Tres>& need = option.needs[kind];
      if (!kinds[kind].scored || !need) continue;
      for (const NodeIndex node : kinds[kind].nodes) {
        if (!eligible.admits(node)) continue;
        const Time eta = projector.start_on(node, *need, best ? *best->eta : never - 1);
        if (eta >= never) continue;
        const bool wins_tie = best && eta == *best->eta && tier == best_tier &&
                              cluster.nodes[node].name < cluster.nodes[best->node].name;
        if (best && eta >= *best->eta && !wins_tie) continue;
        best = {.node = node,
                .need = *need,
                .free = as_counted(cluster, room.free(node)),
                .worth_a_pin = true,
                .eta = eta};
        best_tier = tier;
      }
    }
  }
  return best;
}

}  // namespace sjp
