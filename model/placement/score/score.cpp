#include "model/placement/score/score.hpp"

#include <algorithm>
#include <array>

namespace sjp {
namespace {

constexpr std::array<NamedRule, 7> rules = {{
    {.name = "sparing",
     .rule = score_sparing,
     .learns = {.width = true},
     .keeps_all_partitions = true,
     .rivals_slurm = true},
    {.name = "phi", .rule = score_phi},
    {.name = "best-fit", .rule = score_best_fit},
    {.name = "alignment", .rule = score_alignment},
    {.name = "fragmentation", .rule = score_fragmentation, .learns = {.shapes = true}},
    {.name = "gaps",
     .rule = score_gaps,
     .learns = {.shapes = true, .busy_until = true},
     .keeps_all_partitions = true},
    {.name = "snug", .rule = score_snug, .keeps_all_partitions = true},
}};

}  // namespace

const NamedRule& rule_of(const PolicySettings& policy) {
  const auto* found = std::ranges::find(rules, policy.score, &NamedRule::name);
  return found == rules.end() ? rules.front() : *found;
}

Names score_names() {
  Names names;
  for (const NamedRule& rule : rules) names.emplace_back(rule.name);
  return names;
}

SJP_VECTORISED void score(const Scoring& scoring, const FreeColumns& columns,
                          std::vector<double>& losses) {
  losses.resize(columns.nodes.size());
  const Tres need = scoring.need;
#pragma omp simd
  for (std::size_t row = 0; row < losses.size(); ++row) {
    losses[row] = columns.covers(row, need) ? 0 : no_room_loss;
  }
  rule_of(scoring.policy).rule(scoring, columns, losses);
  if (scoring.policy.gpus) score_gpus(scoring, columns, losses);
}

}  // namespace sjp
