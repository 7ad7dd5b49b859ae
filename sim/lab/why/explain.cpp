#include "sim/lab/why/explain.hpp"

#include <fmt/core.h>

#include "model/causes/named_limit.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "sim/lab/metrics/groups.hpp"
#include "sim/lab/metrics/measure.hpp"
#include "sim/lab/metrics/user_waits.hpp"
#include "sim/lab/why/guesses.hpp"
#include "sim/lab/why/survey.hpp"

namespace sjp {
namespace {

/// Room may have been kept for thousands of jobs.
constexpr std::size_t most_jobs_named = 10;

/// The settings behind a cause that has nothing of its own behind it.
std::string settings_behind(Cause cause, const Scenario& scenario) {
  const SchedulerPolicy& policy = scenario.conf.scheduler;
  if (cause == Cause::throttle) return "the %N of the users' own arrays";
  if (cause != Cause::latency || scenario.scheduler != SchedulerKind::slurm) return {};
  return fmt::format(
      "batch_sched_delay={}, sched_interval={} and bf_interval={}", policy.batch_sched_delay_s,
      policy.sched_interval_s > 0 ? policy.sched_interval_s : -1, policy.bf_interval_s);
}

class Tally {
 public:
  Tally(const Scenario& scenario, const Schedule& schedule)
      : scenario_(scenario),
        trace_(*scenario.trace),
        schedule_(schedule),
        survey_(survey_of(scenario, schedule)),
        why_(survey_->outline()),
        by_diagnosis_(survey_->diagnoses().size()) {}

  Why sum_up() {
    survey_->for_each_job([this](const JobWait& wait, auto spans) { add(wait, spans); });
    count_jobs();
    for (const Grouping grouping : all_groupings) {
      Why::Table& table = why_.by[std::string(to_string(grouping))];
      for (const auto& [rank, wait_s] : groups_[static_cast<std::size_t>(grouping)])
        table[group_name(grouping, rank, trace_, *schedule_.cluster)].add(wait_s);
    }
    name_what_is_behind();
    std::ranges::sort(why_.capped);
    if (schedule_.record) add_guesses(scenario_, schedule_, unexplained_, why_);
    return std::move(why_);
  }

 private:
  static constexpr auto by_day = static_cast<std::size_t>(Grouping::day);

  void add(const JobWait& wait, std::span<const Survey::Span> spans) {
    if (!is_measured(trace_, wait.job)) return;
    ByCause wait_s;
    for (const auto& [period, number] : spans) {
      const Diagnosis& diagnosis = survey_->diagnoses()[number];
      const auto length_s = static_cast<double>(period.until - period.since);
      wait_s[diagnosis.cause] += length_s;
      const bool is_backfills = schedule_.record && diagnosis == Diagnosis{Cause::latency} &&
                                trace_.at(wait.job).was_backfilled;
      (is_backfills ? until_backfill_s_ : by_diagnosis_[number]) += length_s;
      if (diagnosis.has_room) why_.limit_beside_room_s += length_s;
      if (diagnosis == Diagnosis{Cause::unexplained}) unexplained_.push_back({wait.job, period});
      for (Time at = period.since; at < period.until;) {
        const Time until = std::min(period.until, (at / day_s + 1) * day_s);
        groups_[by_day][static_cast<std::uint32_t>(at / day_s)][diagnosis.cause] +=
            static_cast<double>(until - at);
        at = until;
      }
    }
    const TraceJob& job = trace_.at(wait.job);
    why_.wait_s.add(wait_s);
    if (wait_s[Cause::limit] > 0) why_.capped.push_back(job.id);
    if (job.asked.gpus > 0) why_.gpu_wait_s += wait_s.total();
    if (schedule_.record && is_reason_of_limit(trace_.text(job.reason))) {
      ++why_.jobs_capped_by_reason;
      why_.jobs_found_capped += wait_s[Cause::limit] + wait_s[Cause::never_starts] > 0 ? 1 : 0;
    }
    const GroupRanks ranks = ranks_of(trace_, {.job = wait.job, .partition = wait.partition});
    for (std::size_t at = 0; at < ranks.size(); ++at) {
      if (at != by_day) groups_[at][ranks[at]].add(wait_s);
    }
  }

  void count_jobs() {
    UserWaits users(trace_);
    for (const ScheduledJob& ran : schedule_.jobs) {
      if (!is_measured(trace_, ran.job)) continue;
      ++why_.jobs;
      users.add(trace_.jobs[ran.job], wait_of(trace_, ran));
    }
    for (const auto& [job, period] : schedule_.unstarted) {
      if (!is_measured(trace_, job)) continue;
      ++why_.jobs;
      ++(trace_.at(job).is_pending ? why_.pending_jobs : why_.cancelled_jobs);
      users.add(trace_.at(job), period.until - period.since);
    }
    why_.users = users.users();
    why_.user_mean_wait_s = users.mean_s();
  }

  void name_what_is_behind() {
    std::vector<std::pair<double, std::uint32_t>> kept_for;
    for (std::size_t at = 0; at < by_diagnosis_.size(); ++at) {
      const Diagnosis& diagnosis = survey_->diagnoses()[at];
      if (by_diagnosis_[at] == 0) continue;
      if (diagnosis.kept_for != Diagnosis::no_job) {
        kept_for.emplace_back(by_diagnosis_[at], diagnosis.kept_for);
        continue;
      }
      const std::string text = diagnosis.behind.empty()
                                   ? settings_behind(diagnosis.cause, scenario_)
                                   : std::string(diagnosis.behind);
      if (!text.empty()) why_.behind[text][diagnosis.cause] += by_diagnosis_[at];
    }
    if (until_backfill_s_ > 0) {
      why_.behind[fmt::format("bf_interval={}: Flags says that backfill started it",
                              scenario_.conf.scheduler.bf_interval_s)][Cause::latency] =
          until_backfill_s_;
    }
    std::ranges::sort(kept_for, std::greater{});
    for (std::size_t at = 0; at < kept_for.size(); ++at) {
      const TraceJob& job = trace_.at(kept_for[at].second);
      const std::string text =
          at >= most_jobs_named
              ? "backfill's plans for other jobs that lack room"
              : fmt::format("backfill's plan for job {} of {}, with {}", trace_.id_text(job),
                            engine::user_name(trace_, job), counted(job.asked.cpus, "CPU"));
      why_.behind[text][Cause::reserved] += kept_for[at].first;
    }
  }

  const Scenario& scenario_;
  const Trace& trace_;
  const Schedule& schedule_;
  std::unique_ptr<Survey> survey_;
  Why why_;
  std::vector<double> by_diagnosis_;
  /// The part of `latency` that is of jobs which backfill started, by the record's Flags.
  double until_backfill_s_ = 0;
  std::array<std::unordered_map<std::uint32_t, ByCause>, all_groupings.size()> groups_;
  /// With nothing yet behind it.
  std::vector<QueuedTime> unexplained_;
};

bool has_causes(const Scenario& scenario, const Schedule& schedule) {
  if (scenario.placement == PlacementKind::pooled)
    throw UsageError("pooled has no nodes or partitions, so it has no causes to give");
  return !schedule.jobs.empty();
}

}  // namespace

Why explain_run(const Scenario& scenario, const Schedule& schedule) {
  return has_causes(scenario, schedule) ? Tally(scenario, schedule).sum_up() : Why{};
}

std::vector<ByCause> explain_jobs(const Scenario& scenario, const Schedule& schedule) {
  std::vector<ByCause> wait_s(scenario.trace->positions());
  if (!has_causes(scenario, schedule)) return wait_s;
  const std::unique_ptr<Survey> survey = survey_of(scenario, schedule);
  survey->for_each_job([&](const JobWait& wait, auto spans) {
    if (!is_measured(*scenario.trace, wait.job)) return;
    for (const auto& [period, number] : spans)
      wait_s[wait.job][survey->diagnoses()[number].cause] +=
          static_cast<double>(period.until - period.since);
  });
  return wait_s;
}

}  // namespace sjp
