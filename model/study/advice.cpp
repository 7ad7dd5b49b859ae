#include "model/study/advice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/study/summary_text.hpp"
#include "model/util/format.hpp"

namespace sjp {
namespace {

/// A win in a stretch, and the least overall that is worth a change.
constexpr double least_win = 0.02;
constexpr double least_overall_gain = 0.03;
/// A bad loss in a stretch, of the mean and of the work-weighted wait. A large gain overall is
/// worth more risk, so a loss must also be over half of that gain, and a noticeable share of the
/// figure over the whole trace.
constexpr double bad_loss = 0.10;
constexpr double bad_loss_of_work = 0.20;
constexpr double noticeable = 0.05;
/// Overall.
constexpr double most_loss_of_work = 0.02;
constexpr double most_growth_of_longest = 2;

double mean_in(const RunResult& run, std::size_t stretch, Metric metric) {
  double sum = 0;
  for (const Measurement& replica : run.replicas) sum += replica.stretches.at(stretch).*metric;
  return sum / static_cast<double>(run.replicas.size());
}

bool loses_badly(const RunResult& run, const RunResult& today, std::size_t stretch, Metric metric,
                 double share) {
  const double before = mean_in(today, stretch, metric);
  const double gain = 1 - run.mean(&Metrics::mean_wait_s) / today.mean(&Metrics::mean_wait_s);
  return mean_in(run, stretch, metric) - before >
         std::max(
             {std::max(share, gain / 2) * before, noticeable * today.mean(metric), 1.0 * minute_s});
}

std::string doubt_about(const Advice& advice, const RunResult& run, const RunResult& today) {
  if (run.mean(&Metrics::unschedulable) > today.mean(&Metrics::unschedulable))
    return "some jobs could no longer run";
  if (advice.mean_wait.share >= 0 || !advice.mean_wait.significant.value_or(false))
    return "its gain may be chance";
  if (advice.mean_wait.share > -least_overall_gain) return "its gain is too small to count on";
  for (std::size_t at = 0; at < stretch_count; ++at) {
    if (loses_badly(run, today, at, &Metrics::mean_wait_s, bad_loss) ||
        loses_badly(run, today, at, &Metrics::work_weighted_wait_s, bad_loss_of_work))
      return fmt::format("it loses badly in quarter {} of the trace", at + 1);
  }
  const auto wins = std::ranges::count_if(
      advice.stretches, [](auto change) { return change && *change <= -least_win; });
  if (wins < 2) return "it wins in only one stretch of the trace";
  if (advice.work_weighted_wait.share > most_loss_of_work) return "large jobs pay for it";
  if (advice.longest_wait_s > most_growth_of_longest * advice.longest_today_s)
    return "it more than doubles the longest wait";
  return {};
}

/// Those that wait longer beyond chance, and by enough to notice. The worst comes first.
std::vector<GroupChange> losers_by(Grouping grouping, const RunResult& run,
                                   const RunResult& today) {
  std::vector<GroupChange> changes = group_changes(run, today, grouping);
  std::erase_if(changes, [](const GroupChange& one) {
    return !one.difference_s.excludes_zero() ||
           one.difference_s.mean < std::max(1.0 * minute_s, noticeable * one.baseline_wait_s);
  });
  std::ranges::stable_sort(changes, std::greater{},
                           [](const GroupChange& one) { return one.difference_s.mean; });
  return changes;
}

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

}  // namespace

std::string_view to_string(AdviceKind kind) {
  constexpr std::array<std::string_view, 4> names = {"slurm", "sjp", "users", "hardware"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string gain_text(const Advice& advice) {
  const RelativeChange& change = advice.mean_wait;
  if (!is_difference(change)) return change_text(change) + ".";
  return change_text(change) + (advice.holds() ? "." : ", but " + advice.doubt + ".");
}

std::string side_effects_text(const Advice& advice) {
  const std::string before = figure_text(advice.longest_today_s, Unit::seconds);
  const std::string after = figure_text(advice.longest_wait_s, Unit::seconds);
  return fmt::format(
      "Weighted by work, the wait {}; the longest {}. {}", course_of(advice.work_weighted_wait),
      before == after ? "stays " + before : fmt::format("goes from {} to {}", before, after),
      advice.who_loses);
}

Advice judged(Proposal proposal, const RunResult& run, const RunResult& today) {
  const auto change = [&](Metric metric) {
    return run.change_from(today, metric).value_or(RelativeChange{});
  };
  Advice advice = {.proposal = std::move(proposal),
                   .mean_wait = change(&Metrics::mean_wait_s),
                   .work_weighted_wait = change(&Metrics::work_weighted_wait_s),
                   .longest_today_s = today.mean(&Metrics::max_wait_s),
                   .longest_wait_s = run.mean(&Metrics::max_wait_s),
                   .who_loses = who_loses(run, today)};
  for (std::size_t at = 0; at < stretch_count; ++at) {
    const double before_s = mean_in(today, at, &Metrics::mean_wait_s);
    const bool jobs_wait = before_s > noticeable * today.mean(&Metrics::mean_wait_s);
    advice.stretches.push_back(
        jobs_wait ? std::optional(mean_in(run, at, &Metrics::mean_wait_s) / before_s - 1)
                  : std::nullopt);
  }
  advice.doubt = doubt_about(advice, run, today);
  return advice;
}

}  // namespace sjp
