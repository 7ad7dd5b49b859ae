#include "model/score/score.hpp"

#include <algorithm>
#include <array>

namespace sjp {
namespace {

struct NamedRule {
  std::string_view name;
  ScoreRule rule;
};

constexpr std::array rules = {NamedRule{"phi", score_phi}};

ScoreRule rule_named(std::string_view name) {
  const auto* found = std::ranges::find(rules, name, &NamedRule::name);
  return found == rules.end() ? score_phi : found->rule;
}

}  // namespace

Names score_names() {
  Names names;
  for (const NamedRule& rule : rules) names.emplace_back(rule.name);
  return names;
}

void score(const Scoring& scoring, const Spots& spots, std::vector<double>& losses) {
  losses.resize(spots.nodes.size());
  for (std::size_t spot = 0; spot < losses.size(); ++spot) {
    losses[spot] = spots.covers(spot, scoring.need) ? 0 : no_room_loss;
  }
  rule_named(scoring.policy.score)(scoring, spots, losses);
}

}  // namespace sjp
