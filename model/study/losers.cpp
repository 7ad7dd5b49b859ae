#include "model/study/losers.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "model/study/gain.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {

std::vector<Loser> losers_by(Grouping grouping, const RunResult& run, const RunResult& baseline) {
  const std::vector<GroupChange> changes = group_changes(run, baseline, grouping);
  std::vector<Loser> losers;
  for (const GroupChange& one : changes) {
    if (one.difference_s.mean < std::max(1.0 * minute_s, noticeable_share * one.baseline_wait_s))
      continue;
    losers.push_back(
        {one, as_one_of(changes.size(), one.difference_s, run.replicas.size()).excludes_zero()});
  }
  std::ranges::stable_sort(losers, std::greater{},
                           [](const Loser& one) { return one.difference_s.mean; });
  return losers;
}

std::string who_loses(const RunResult& run, const RunResult& baseline) {
  const auto loss = [](const Loser& one) {
    return fmt::format("(+{}{})", figure_text(one.difference_s.mean, Unit::seconds),
                       one.is_sure ? "" : ", perhaps by chance");
  };
  Names parts;
  if (const auto widths = losers_by(Grouping::width, run, baseline); !widths.empty())
    parts.push_back(fmt::format("jobs of {} {}", widths[0].name, loss(widths[0])));
  if (const auto accounts = losers_by(Grouping::account, run, baseline); !accounts.empty()) {
    parts.push_back(
        fmt::format("{} of {}, most of all {} {}", accounts.size(),
                    counted(std::ssize(mean_groups(baseline, Grouping::account)), "account"),
                    accounts[0].name, loss(accounts[0])));
  }
  return parts.empty() ? "No account or size of job waits noticeably longer."
                       : "Who loses: " + join(parts, "; ") + ".";
}

}  // namespace sjp
