#include "sim/lab/forecast/backtest.hpp"

#include <cmath>
#include <numeric>

#include "sim/replay/record.hpp"
#include "sim/replay/users.hpp"

namespace sjp {
namespace {

/// Of one moment. An array of a thousand tasks is one experience, and not a thousand.
constexpr std::size_t most_new_jobs_learnt = 3;
constexpr std::size_t most_older_jobs_learnt = 2;
constexpr double most_effort_at_a_moment = 2e6;

/// The times before then at which a job became eligible, ascending.
std::vector<Time> submission_times(const RecordedQueue& queue, Time until) {
  std::vector<Time> times;
  for (const std::uint32_t job : queue.arrivals()) {
    const Time at = queue.trace().at(job).eligible_at;
    if (at < until && (times.empty() || times.back() != at)) times.push_back(at);
  }
  return times;
}

/// The guesses of one moment of a record.
struct Sitting {
  /// Parallel. The jobs that have just come are first, and then a few that have waited.
  std::vector<std::uint32_t> jobs;
  std::vector<Guess> guesses;
  std::size_t new_jobs = 0;
  double effort = 0;
};

/// So many of a list, evenly spread. The phase, from 0 to 1, says where in its part each lies.
std::vector<std::size_t> spread_over(std::size_t size, std::size_t most, double phase) {
  std::vector<std::size_t> picks(std::min(size, most));
  for (std::size_t at = 0; at < picks.size(); ++at) {
    picks[at] =
        static_cast<std::size_t>((static_cast<double>(at) + phase) * static_cast<double>(size) /
                                 static_cast<double>(picks.size()));
  }
  return picks;
}

/// It has no guesses if they would have cost too much.
Sitting sit_at(Time now, RecordedQueue& queue, ForwardRun& runs, const RunHistory& history,
               Effort effort, std::size_t older_jobs = most_older_jobs_learnt) {
  queue.move_to(now);
  QueueState state = queue.state();
  std::vector<std::uint32_t> wanted;
  std::vector<std::uint32_t> older;
  for (std::uint32_t at = 0; at < state.pending.size(); ++at) {
    const Seconds waited_s = now - state.pending[at].arrival.eligible_at;
    if (waited_s == 0) wanted.push_back(at);
    if (waited_s > least_real_wait_s && state.pending[at].could_start()) older.push_back(at);
  }
  Sitting sitting = {.new_jobs = wanted.size()};
  constexpr Time phases = 97;
  for (const std::size_t at :
       spread_over(older.size(), older_jobs, static_cast<double>(std::abs(now) % phases) / phases))
    wanted.push_back(older[at]);
  sitting.guesses = guess_starts(runs, state, history, wanted, effort).of_wanted;
  if (effort.was_too_little) return {.effort = effort.spent};
  sitting.effort = effort.spent;
  for (const std::uint32_t at : wanted) sitting.jobs.push_back(queue.pending()[at]);
  return sitting;
}

void learn_from(const Sitting& sitting, const RecordedQueue& queue, PastErrors& errors) {
  std::vector<std::size_t> picks = spread_over(sitting.new_jobs, most_new_jobs_learnt, 0.5);
  for (std::size_t at = sitting.new_jobs; at < sitting.jobs.size(); ++at) picks.push_back(at);
  for (const std::size_t at : picks) {
    const std::uint32_t job = sitting.jobs[at];
    errors.add(sitting.guesses[at], queue.left_at(job), queue.run_of(job) != nullptr);
  }
}

class Scores {
 public:
  void add(const Guess& guess, const StartForecast& forecast, Time start_at) {
    const auto error_of = [&](Time at) {
      return at >= never ? HUGE_VAL : std::abs(static_cast<double>(at - start_at));
    };
    errors_s_.push_back(error_of(forecast.likely_at));
    by_limits_s_.push_back(error_of(guess.made_at + guess.long_wait_s));
    ranges_s_.push_back(forecast.late_at == never
                            ? HUGE_VAL
                            : static_cast<double>(forecast.late_at - forecast.early_at));
    before_ += start_at < forecast.early_at ? 1 : 0;
    within_ += start_at >= forecast.early_at && start_at <= forecast.late_at ? 1 : 0;
  }

  ForecastScore score() {
    if (errors_s_.empty()) return {};
    const auto median_of = [](std::vector<double>& all) {
      std::ranges::sort(all);
      return (all[(all.size() - 1) / 2] + all[all.size() / 2]) / 2;
    };
    const auto jobs = static_cast<double>(errors_s_.size());
    return {std::ssize(errors_s_), median_of(errors_s_), median_of(by_limits_s_),
            median_of(ranges_s_),  within_ / jobs,       before_ / jobs};
  }

 private:
  std::vector<double> errors_s_;
  std::vector<double> by_limits_s_;
  std::vector<double> ranges_s_;
  double within_ = 0;
  double before_ = 0;
};

/// Every how many moments can be had. Leaving out just the dear ones would leave out the long
/// waits.
std::size_t stride_for(RecordedQueue queue, ForwardRun& runs, const RunHistory& history) {
  constexpr std::size_t pilots = 40;
  const std::vector<Time> times = submission_times(queue, never);
  const double most = 1.5e7 + (5 * static_cast<double>(queue.arrivals().size()));
  double effort = 0;
  double tried = 0;
  for (const std::size_t at : spread_over(times.size(), pilots, 0.5)) {
    effort += sit_at(times[at], queue, runs, history, {most_effort_at_a_moment}).effort;
    ++tried;
    if (effort > most / 4) break;
  }
  return 1 + static_cast<std::size_t>(effort / std::max(tried, 1.0) *
                                      static_cast<double>(times.size()) / most);
}

}  // namespace

PastErrors learn_errors(RecordedQueue& queue, ForwardRun& runs, const RunHistory& history,
                        Period period, const Effort& effort) {
  constexpr std::size_t most_moments = 3000;
  std::vector<Time> all = submission_times(queue, period.until);
  std::erase_if(all, [&](Time at) { return at < period.since; });
  const std::span<const Time> times = std::span(all).last(std::min(all.size(), most_moments));
  PastErrors errors;
  double spent = 0;
  for (std::size_t at = 0; at < times.size(); ++at) {
    if (spent > effort.most * static_cast<double>(at) / static_cast<double>(times.size())) continue;
    const Sitting sitting =
        sit_at(times[at], queue, runs, history, {effort.most / 4, effort.gives_up});
    spent += sitting.effort;
    learn_from(sitting, queue, errors);
  }
  return errors;
}

ForecastTest test_forecast(const Scenario& scenario,
                           const std::function<void(std::int64_t, std::int64_t)>& progress) {
  const Trace& trace = *scenario.trace;
  const Schedule record = schedule_of_record(scenario);
  const RunHistory history(trace);
  ForwardRun runs(scenario.conf, engine::with_users_of(trace, scenario.accounting));
  const std::size_t stride = stride_for({scenario, record, runs.engine()}, runs, history);
  RecordedQueue queue(scenario, record, runs.engine());
  const auto counts = [&](std::uint32_t job) {
    const Time eligible_at = trace.at(job).eligible_at;
    return queue.run_of(job) != nullptr && trace.at(job).earlier_run_s == 0 &&
           trace.period.contains(eligible_at) &&
           queue.left_at(job) - eligible_at > least_real_wait_s;
  };
  const std::vector<Time> times = submission_times(queue, trace.period.until);
  PastErrors errors;
  Scores at_submission;
  Scores later;
  std::set<Time> with_a_wait;
  for (const std::uint32_t job : queue.arrivals()) {
    if (counts(job)) with_a_wait.insert(trace.at(job).eligible_at);
  }
  // Those cost less without older jobs, and are fewer. Nothing is learnt from a moment that was
  // picked for its outcome.
  const std::size_t test_stride = 1 + (stride * with_a_wait.size() / (times.size() + 1) / 2);
  std::size_t waits_seen = 0;
  for (std::size_t moment = 0; moment < times.size(); ++moment) {
    const bool is_learnt = moment % stride == 0;
    const bool is_tested = with_a_wait.contains(times[moment]) && waits_seen++ % test_stride == 0;
    if (!is_learnt && !is_tested) continue;
    const Sitting sitting = sit_at(times[moment], queue, runs, history, {most_effort_at_a_moment},
                                   is_learnt ? most_older_jobs_learnt : 0);
    std::vector<std::size_t> tested;
    std::vector<Guess> guesses;
    for (std::size_t at = 0; at < sitting.jobs.size(); ++at) {
      if (!counts(sitting.jobs[at])) continue;
      tested.push_back(at);
      guesses.push_back(sitting.guesses[at]);
    }
    const std::vector<StartForecast> forecasts = errors.forecasts(guesses);
    for (std::size_t at = 0; at < tested.size(); ++at) {
      (tested[at] < sitting.new_jobs ? at_submission : later)
          .add(guesses[at], forecasts[at], queue.left_at(sitting.jobs[tested[at]]));
    }
    if (is_learnt) learn_from(sitting, queue, errors);
    if (progress) progress(static_cast<std::int64_t>(moment) + 1, std::ssize(times));
  }
  return {at_submission.score(), later.score(), std::ranges::count_if(queue.arrivals(), counts)};
}

}  // namespace sjp
