#include "sim/lab/forecast/run_history.hpp"

#include <cmath>
#include <functional>

#include "sim/replay/users.hpp"

namespace sjp {
namespace {

/// The weight of "it runs longer than any that we have seen", against 1 for the newest like job.
constexpr double weight_of_the_unseen = 0.05;

/// With nothing to go by. Short limits tend to be tight, and long ones say little.
Seconds blind_run_s(Seconds age_s, Seconds limit_s, double share) {
  constexpr double share_that_fails = 0.15;
  constexpr double share_within_limit = 0.85;
  const auto least =
      static_cast<double>(std::max({age_s, std::min(limit_s / 3, 10 * minute_s), Seconds{1}}));
  const double most = std::min(static_cast<double>(limit_s), std::max(10 * least, 7.0 * day_s));
  const auto between = [](double from, double to, double part) {
    return std::llround(from * std::pow(to / from, std::min(part, 1.0)));
  };
  if (age_s <= 0 && share < share_that_fails) return between(1, least, share / share_that_fails);
  const double failed = age_s <= 0 ? share_that_fails : 0;
  return between(least, most, (share - failed) / (share_within_limit - failed));
}

}  // namespace

// Kaplan and Meier's estimate. Short jobs end first, so those that have ended would by themselves
// flatter a user whose long ones still run.
RunChances::RunChances(std::vector<Sample> samples, Seconds limit_s) : limit_s_(limit_s) {
  std::ranges::sort(samples, {},
                    [](const Sample& it) { return std::pair(it.run_s, !it.has_ended); });
  double at_risk = weight_of_the_unseen;
  for (const Sample& one : samples) at_risk += one.weight;
  for (const Sample& one : samples) {
    if (one.has_ended) {
      ends_.emplace_back(one.run_s, beyond_ * one.weight / at_risk);
      beyond_ -= ends_.back().second;
    }
    at_risk -= one.weight;
    oldest_s_ = one.run_s;
  }
}

Seconds RunChances::run_s(Seconds age_s, double share) const {
  const auto first = std::ranges::upper_bound(ends_, age_s, {}, &std::pair<Seconds, double>::first);
  double all = beyond_;
  for (auto end = first; end != ends_.end(); ++end) all += end->second;
  double left = share * all;
  for (auto end = first; end != ends_.end(); ++end) {
    if (left < end->second) return end->first;
    left -= end->second;
  }
  return std::min(blind_run_s(std::max(age_s, oldest_s_), limit_s_, left / beyond_), limit_s_);
}

UserKey user_key(std::string_view user) { return std::hash<std::string_view>{}(user); }

RunHistory::RunHistory(const Trace& trace) {
  for (const TraceJob& job : trace.jobs) {
    // A job that was preempted says nothing of how long it wanted to run.
    if (job.recorded_start_at == never || job.was_preempted) continue;
    const Time start_at = job.recorded_start_at + job.earlier_run_s;
    by_user_[user_key(engine::user_name(trace, job))].push_back(
        {start_at, job.is_running ? never : start_at + job.run_s,
         job.limit_s > 0 ? job.limit_s : unlimited, job.asked.cpus});
  }
  for (auto& [user, runs] : by_user_) {
    std::ranges::stable_sort(runs, {}, &Run::start_at);
    for (const Run& run : runs) by_limit_[{user, run.limit_s}].push_back(run);
  }
}

RunChances RunHistory::chances(const RunKind& kind, Time now) const {
  constexpr int most_ended = 24;
  constexpr int most_seen = 200;
  constexpr double fading = 0.85;
  constexpr double of_other_size = 0.3;
  constexpr double of_other_limit = 0.05;
  std::vector<RunChances::Sample> samples;
  const auto take = [&](const std::vector<Run>& runs, double weight) {
    auto run = std::ranges::lower_bound(runs, now, {}, &Run::start_at);
    for (int ended = 0, seen = 0; run != runs.begin() && ended < most_ended && seen < most_seen;
         ++seen) {
      --run;
      const bool has_ended = run->end_at < now;
      samples.push_back({std::min(std::min(run->end_at, now) - run->start_at, kind.limit_s),
                         weight * (run->cpus == kind.cpus ? 1 : of_other_size), has_ended});
      if (!has_ended) continue;
      ++ended;
      weight *= fading;
    }
  };
  if (const auto alike = by_limit_.find({kind.user, kind.limit_s}); alike != by_limit_.end())
    take(alike->second, 1);
  if (const auto all = by_user_.find(kind.user); all != by_user_.end())
    take(all->second, of_other_limit);
  return {std::move(samples), kind.limit_s};
}

}  // namespace sjp
