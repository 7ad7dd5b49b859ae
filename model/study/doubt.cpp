#include "model/study/doubt.hpp"

#include <algorithm>

#include "model/study/gain.hpp"

namespace sjp {
namespace {

/// A win in a stretch, or in several together.
constexpr double least_win = 0.02;
/// A stretch is lost badly if its waiting grows by this share of all that the change saves.
constexpr double bad_loss = 0.5;
constexpr double most_loss_of_work = 0.02;
constexpr double most_growth_of_longest = 2;

bool gains_in_each_replica(const RunResult& run, const RunResult& today) {
  return std::ranges::equal(run.samples(&Metrics::mean_wait_s),
                            today.samples(&Metrics::mean_wait_s), std::less{});
}

bool loses_a_stretch_badly(const RunResult& run, const RunResult& today) {
  const auto saved_s = [&](Stretches in) { return waiting_in(today, in) - waiting_in(run, in); };
  for (Stretches one = 1; one.any(); one <<= 1) {
    if (-saved_s(one) > bad_loss * saved_s(~Stretches())) return true;
  }
  return false;
}

/// Whether its gain can be counted on.
Doubt doubt_of_gain(const RunResult& run, const RunResult& today, Stretches chosen_on) {
  const RelativeChange wait = run.change_or_none(today, &Metrics::mean_wait_s);
  if (!is_worthwhile(wait.share)) return Doubt::no_gain;

  const std::vector<std::optional<double>> changes = stretch_changes(run, today);
  const auto count = [&](auto is_so) {
    return std::ranges::count_if(changes, [&](auto change) { return change && is_so(*change); });
  };
  const auto wins = count([](double change) { return change <= -least_win; });
  const auto losses = count([](double change) { return change >= least_win; });
  // Where replicas are few, the stretches stand in for them.
  const bool is_steady = gains_in_each_replica(run, today) && wins >= 3 * std::max(losses, 1L);
  if (wait.significant != true && !is_steady) return Doubt::chance;
  if (wins < 2) return Doubt::one_stretch;
  if (waiting_in(run, ~chosen_on) >= (1 - least_win) * waiting_in(today, ~chosen_on))
    return Doubt::not_elsewhere;
  return loses_a_stretch_badly(run, today) ? Doubt::bad_stretch : Doubt::none;
}

}  // namespace

DoubtInfo info_of(Doubt doubt) {
  constexpr std::array<DoubtInfo, 13> all = {{
      {"", ""},
      {"kills_jobs", "jobs would get less memory than they use, and be killed"},
      {"unchecked", "without MaxRSS we could not check that no job would run out of memory"},
      {"refuses_jobs", "some jobs could no longer run"},
      {"loses_work", "more work would be lost to preemption"},
      {"no_gain", "that is too little to count on"},
      {"chance", "its gain may be chance"},
      {"one_stretch", "it wins in only one stretch of the trace"},
      {"not_elsewhere", "it gains only in the stretches on which it was chosen"},
      {"bad_stretch", "it loses badly in one stretch of the trace"},
      {"users_pay", "the mean over users rises"},
      {"large_jobs_pay", "large jobs pay for it"},
      {"longest_wait", "it more than doubles the longest wait"},
  }};
  return all.at(static_cast<std::size_t>(doubt));
}

Doubt doubt_about(const RunResult& run, const RunResult& today, Stretches chosen_on) {
  const auto grows = [&](Metric metric, double share) {
    return run.mean(metric) > (1 + share) * today.mean(metric);
  };
  if (grows(&Metrics::unschedulable, 0)) return Doubt::refuses_jobs;
  // Work that a site's own preemption loses varies by chance, so it is set against all work done.
  if (grows(&Metrics::lost_cpu_hours, 0.25) &&
      run.mean(&Metrics::preemptions) - today.mean(&Metrics::preemptions) >
          0.001 * today.mean(&Metrics::jobs))
    return Doubt::loses_work;
  if (const Doubt doubt = doubt_of_gain(run, today, chosen_on); doubt != Doubt::none) return doubt;
  if (grows(&Metrics::user_mean_wait_s, 0)) return Doubt::users_pay;
  if (grows(&Metrics::work_weighted_wait_s, most_loss_of_work)) return Doubt::large_jobs_pay;
  return grows(&Metrics::max_wait_s, most_growth_of_longest - 1) ? Doubt::longest_wait
                                                                 : Doubt::none;
}

}  // namespace sjp
