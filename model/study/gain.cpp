#include "model/study/gain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace sjp {
namespace {

constexpr double least_gain = 0.03;
/// A win in a stretch.
constexpr double least_win = 0.02;
/// A bad loss in a stretch, of the mean and of the work-weighted wait. A large gain overall is
/// worth more risk, so a loss must also be over half of that gain, and a noticeable share of the
/// figure over the whole trace.
constexpr double bad_loss = 0.10;
constexpr double bad_loss_of_work = 0.20;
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
         std::max({std::max(share, gain / 2) * before, noticeable_share * today.mean(metric),
                   1.0 * minute_s});
}

}  // namespace

bool is_difference(const RelativeChange& change) {
  return change.significant.value_or(std::abs(change.share) >= 0.005);
}

bool needs_more_replicas(const RelativeChange& change) {
  constexpr double worth_knowing = 0.1;
  return change.significant == false &&
         (change.interval ? std::max(-change.interval->low, change.interval->high) > worth_knowing
                          : change.share != 0);
}

bool is_worthwhile(double share) { return share < -least_gain; }

bool is_real_gain(const RelativeChange& change) {
  return change.significant == true && is_worthwhile(change.share);
}

bool jobs_hardly_wait(const RunResult& today) {
  return std::max(today.mean(&Metrics::mean_wait_s), today.mean(&Metrics::work_weighted_wait_s)) <
         minute_s;
}

std::vector<std::optional<double>> stretch_changes(const RunResult& run, const RunResult& today) {
  std::vector<std::optional<double>> changes(stretch_count);
  for (std::size_t at = 0; at < stretch_count; ++at) {
    const double before_s = mean_in(today, at, &Metrics::mean_wait_s);
    if (before_s > noticeable_share * today.mean(&Metrics::mean_wait_s))
      changes[at] = mean_in(run, at, &Metrics::mean_wait_s) / before_s - 1;
  }
  return changes;
}

std::string doubt_about(const RunResult& run, const RunResult& today) {
  if (run.mean(&Metrics::unschedulable) > today.mean(&Metrics::unschedulable))
    return "some jobs could no longer run";
  if (const RelativeChange wait = run.change_or_none(today, &Metrics::mean_wait_s);
      !is_real_gain(wait)) {
    return wait.share < 0 && wait.significant == true ? "its gain is too small to count on"
                                                      : "its gain may be chance";
  }
  for (std::size_t at = 0; at < stretch_count; ++at) {
    if (loses_badly(run, today, at, &Metrics::mean_wait_s, bad_loss) ||
        loses_badly(run, today, at, &Metrics::work_weighted_wait_s, bad_loss_of_work))
      return fmt::format("it loses badly in quarter {} of the trace", at + 1);
  }
  const auto wins = std::ranges::count_if(
      stretch_changes(run, today), [](auto change) { return change && *change <= -least_win; });
  if (wins < 2) return "it wins in only one stretch of the trace";
  if (run.change_or_none(today, &Metrics::work_weighted_wait_s).share > most_loss_of_work)
    return "large jobs pay for it";
  if (run.mean(&Metrics::max_wait_s) > most_growth_of_longest * today.mean(&Metrics::max_wait_s))
    return "it more than doubles the longest wait";
  return {};
}

}  // namespace sjp
