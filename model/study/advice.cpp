#include "model/study/advice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/study/summary_text.hpp"
#include "model/util/format.hpp"

namespace sjp {
namespace {

std::string who_loses(const RunResult& run, const RunResult& today) {
  const auto loss = [](const GroupChange& one) {
    return "+" + figure_text(one.difference_s.mean, Unit::seconds);
  };
  const std::vector<GroupChange> accounts = losers_by(Grouping::account, run, today);
  const std::vector<GroupChange> widths = losers_by(Grouping::width, run, today);
  if (accounts.empty() && widths.empty()) return "Nobody loses beyond chance.";
  std::string text = "Who loses:";
  if (!widths.empty())
    text += fmt::format(" jobs of {} ({}){}", widths[0].name, loss(widths[0]),
                        accounts.empty() ? "" : ";");
  if (!accounts.empty()) {
    text += fmt::format(" {} of {}, most of all {} ({})", accounts.size(),
                        counted(std::ssize(mean_groups(today, Grouping::account)), "account"),
                        accounts[0].name, loss(accounts[0]));
  }
  return text + ".";
}

std::string course_of(const RelativeChange& change) {
  if (needs_more_replicas(change)) return "needs more replicas to judge";
  if (!is_difference(change)) return "shows no change";
  return fmt::format("{} {:.0f}%", change.share < 0 ? "falls" : "rises",
                     100 * std::abs(change.share));
}

/// A change to Slurm or sjp that gained a tenth, in too few replicas to prove it.
bool is_promising(const AdviceItem& item) {
  return item.kind <= AdviceKind::sjp && item.mean_wait.share < -0.1 &&
         needs_more_replicas(item.mean_wait);
}

}  // namespace

std::vector<GroupChange> losers_by(Grouping grouping, const RunResult& run,
                                   const RunResult& today) {
  std::vector<GroupChange> changes = group_changes(run, today, grouping);
  std::erase_if(changes, [](const GroupChange& one) {
    return !one.difference_s.excludes_zero() ||
           one.difference_s.mean < std::max(1.0 * minute_s, noticeable_share * one.baseline_wait_s);
  });
  std::ranges::stable_sort(changes, std::greater{},
                           [](const GroupChange& one) { return one.difference_s.mean; });
  return changes;
}

std::string_view to_string(AdviceKind kind) {
  constexpr std::array<std::string_view, 4> names = {"slurm", "sjp", "users", "hardware"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string gain_text(const AdviceItem& item) {
  const RelativeChange& change = item.mean_wait;
  if (!is_difference(change)) return change_text(change) + ".";
  return change_text(change) + (item.holds() ? "." : ", but " + item.doubt + ".");
}

std::string side_effects_text(const AdviceItem& item) {
  const std::string before = figure_text(item.longest_today_s, Unit::seconds);
  const std::string after = figure_text(item.longest_wait_s, Unit::seconds);
  return fmt::format(
      "Weighted by work, the wait {}; the longest {}. {}", course_of(item.work_weighted_wait),
      before == after ? "stays " + before : fmt::format("goes from {} to {}", before, after),
      item.who_loses);
}

AdviceItem judged(const RunResult& run, const RunResult& today) {
  return {.mean_wait = run.change_or_none(today, &Metrics::mean_wait_s),
          .work_weighted_wait = run.change_or_none(today, &Metrics::work_weighted_wait_s),
          .longest_today_s = today.mean(&Metrics::max_wait_s),
          .longest_wait_s = run.mean(&Metrics::max_wait_s),
          .stretches = stretch_changes(run, today),
          .doubt = doubt_about(run, today),
          .who_loses = who_loses(run, today)};
}

Names advice_verdict(const Advice& advice, const Why& why) {
  if (!advice.advised) {
    Names sentences = {
        fmt::format("Keep today's settings: of {} tried, no change to Slurm or sjp holds.",
                    counted(static_cast<std::int64_t>(advice.candidates), "candidate"))};
    if (const auto best = std::ranges::find_if(advice.items, is_promising);
        best != advice.items.end()) {
      sentences.push_back(
          fmt::format("One cut the mean wait by {:.0f}%, but that may be chance. To find out, ask "
                      "for more replicas with --seeds.",
                      -100 * best->mean_wait.share));
    }
    if (why.wait_s.largest() == Cause::full)
      sentences.emplace_back("The cluster is mostly just full.");
    return sentences;
  }
  const AdviceItem& advised = *advice.advised;
  Names sentences = {advised.title + ".", fmt::format("The mean wait {} then be {}.",
                                                      advice.is_trusted ? "should" : "might",
                                                      change_phrase(advised.mean_wait))};
  const auto is_sjp = [](const AdviceItem& one) {
    return one.holds() && one.kind == AdviceKind::sjp;
  };
  if (advised.kind == AdviceKind::slurm)
    sentences.insert(sentences.begin(), std::ranges::any_of(advice.items, is_sjp)
                                            ? "Slurm's own settings do as well as sjp here."
                                            : "This needs no new software.");
  return sentences;
}

}  // namespace sjp
