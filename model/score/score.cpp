#include "model/score/score.hpp"

#include <algorithm>
#include <array>

namespace sjp {
namespace {

struct NamedRule {
  std::string_view name;
  ScoreRule rule;
  bool learns = false;
};

constexpr std::array rules = {NamedRule{"phi", score_phi}, NamedRule{"best-fit", score_best_fit},
                              NamedRule{"alignment", score_alignment},
                              NamedRule{"fragmentation", score_fragmentation, true}};

const NamedRule& rule_named(std::string_view name) {
  const auto* found = std::ranges::find(rules, name, &NamedRule::name);
  return found == rules.end() ? rules.front() : *found;
}

}  // namespace

Names score_names() {
  Names names;
  for (const NamedRule& rule : rules) names.emplace_back(rule.name);
  return names;
}

bool learns_shapes(std::string_view rule) { return rule_named(rule).learns; }

SJP_VECTORISED void score(const Scoring& scoring, const Spots& spots, std::vector<double>& losses) {
  losses.resize(spots.nodes.size());
  const Resources need = scoring.need;
#pragma omp simd
  for (std::size_t spot = 0; spot < losses.size(); ++spot) {
    losses[spot] = spots.covers(spot, need) ? 0 : no_room_loss;
  }
  rule_named(scoring.policy.score).rule(scoring, spots, losses);
  if (scoring.policy.gpus) score_gpus(scoring, spots, losses);
}

}  // namespace sjp
