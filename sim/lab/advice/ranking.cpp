#include "sim/lab/advice/ranking.hpp"

#include <algorithm>

#include "model/study/gain.hpp"

namespace sjp {
namespace {

/// A rival that costs the jobs under their caps more than lending does must gain far more.
bool yields_to(const Judged& rival, const Judged& lending) {
  const std::optional<BeforeAndAfter>& theirs = rival.item.uncapped;
  const std::optional<BeforeAndAfter>& ours = lending.item.uncapped;
  if (rival.item.kind != AdviceKind::slurm || lending.item.kind != AdviceKind::sjp ||
      !rival.candidate.eases_caps() || !lending.candidate.eases_caps() || !theirs || !ours)
    return false;
  // Where both gain, that one gains less is no cost.
  const double more_s = theirs->rise_s() - std::max(ours->rise_s(), 0.0);
  return more_s > std::max(10.0, 0.1 * ours->rise_s()) &&
         rival.item.change > 2 * lending.item.change;
}

/// Of several that all hold, and are in order of their gain.
auto first_choice(std::span<Judged> all) {
  const auto is_open = [&](const Judged& one) {
    return std::ranges::none_of(all, [&](const Judged& other) { return yields_to(one, other); });
  };
  auto first = std::ranges::find_if(all, is_open);
  const double best = first->item.change;
  for (auto one = first; one != all.end() && !is_clearly_better(best, one->item.change); ++one) {
    if (one->candidate.burden < first->candidate.burden && is_open(*one)) first = one;
  }
  return first;
}

}  // namespace

bool is_clearly_better(double change, double other) {
  return is_worthwhile(change - other) && change < 1.1 * other;
}

void rank(std::vector<Judged>& all) {
  const auto order = [](const Judged& one) {
    return std::tuple(!one.item.holds(), one.item.kind > AdviceKind::sjp, one.item.change);
  };
  std::ranges::stable_sort(all, {}, order);
  const auto end = std::ranges::find_if(
      all, [](const Judged& one) { return !one.item.holds() || one.item.kind > AdviceKind::sjp; });
  for (std::span<Judged> rest(all.begin(), end); !rest.empty(); rest = rest.subspan(1)) {
    const auto first = first_choice(rest);
    std::rotate(rest.begin(), first, first + 1);
  }
}

}  // namespace sjp
