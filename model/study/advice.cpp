#include "model/study/advice.hpp"

#include <algorithm>
#include <cmath>

#include "model/study/losers.hpp"

namespace sjp {
namespace {

std::optional<double> uncapped_wait_s(const RunResult& run) {
  double sum_s = 0;
  for (const Measurement& replica : run.replicas) {
    if (replica.uncapped.jobs == 0) return std::nullopt;
    sum_s += replica.uncapped.mean_wait_s;
  }
  return sum_s / static_cast<double>(run.replicas.size());
}

}  // namespace

std::string_view to_string(AdviceKind kind) {
  constexpr std::array<std::string_view, 4> names = {"slurm", "sjp", "users", "hardware"};
  return names.at(static_cast<std::size_t>(kind));
}

bool Fit::is_within(double share) const {
  const double truth_s = recorded_s.value_or(replayed_s);
  return std::abs(replayed_s - truth_s) <= std::max(share * truth_s, 1.0 * minute_s);
}

double Fit::share_replayed() const {
  return recorded_s > replayed_s ? replayed_s / recorded_s.value_or(1) : 1;
}

AdviceItem judged(const RunResult& run, const RunResult& today, const Fit& fit,
                  Stretches chosen_on) {
  const double scale = fit.share_replayed();
  const RelativeChange::Interval later = later_range(run, today);
  AdviceItem item = {
      .change = scale * run.change_or_none(today, &Metrics::mean_wait_s).share,
      .later = {scale * later.low, scale * later.high},
      .stretches = stretch_changes(run, today),
      .user_mean_wait = run.change_or_none(today, &Metrics::user_mean_wait_s),
      .work_weighted_wait = run.change_or_none(today, &Metrics::work_weighted_wait_s),
      .longest = {today.mean(&Metrics::max_wait_s), run.mean(&Metrics::max_wait_s)},
      .doubt = doubt_about(run, today, chosen_on),
      .who_loses = who_loses(run, today)};
  item.saved_hours =
      -item.change * fit.recorded_s.value_or(fit.replayed_s) * today.mean(&Metrics::jobs) / hour_s;
  const auto [before_s, after_s] = std::pair(uncapped_wait_s(today), uncapped_wait_s(run));
  if (before_s && after_s) item.uncapped = {*before_s, *after_s};
  return item;
}

}  // namespace sjp
