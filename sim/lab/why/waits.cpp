#include "sim/lab/why/waits.hpp"

namespace sjp {
namespace {

/// Cuts a stretch in the queue where a cause is known without a look at the nodes.
class WaitCutter {
 public:
  WaitCutter(const Schedule& schedule, engine::JobKinds& kinds, std::span<const Time> held_until,
             std::vector<JobWait>& waits)
      : given_(schedule.given), held_until_(held_until), kinds_(kinds), waits_(waits) {
    std::ranges::stable_sort(given_, {}, &QueuedTime::job);
  }

  /// Takes the time until then off the front of the wait.
  void cut(JobWait& wait, Time until, Seconds limit_s, std::optional<Diagnosis> fixed,
           bool is_served = false) {
    until = std::min(until, wait.period.until);
    const Time held_until = held_until_.empty() ? -never : held_until_[wait.job];
    if (wait.period.since < held_until && held_until < until) cut(wait, held_until, limit_s, fixed);
    if (until <= wait.period.since) return;
    waits_.push_back(
        {.period = {wait.period.since, until},
         .run = until == wait.period.until && !fixed ? wait.run : nullptr,
         .job = wait.job,
         .partition = wait.partition,
         .kind = kinds_.kind_of(wait.job, limit_s, fixed, wait.period.since >= held_until),
         .is_served = is_served});
    wait.period.since = until;
  }

  void cut_given(JobWait& wait, Seconds limit_s) {
    for (const QueuedTime& held :
         std::ranges::equal_range(given_, wait.job, {}, &QueuedTime::job)) {
      cut(wait, held.period.since, limit_s, {}, true);
      if (held.period.since < wait.period.until)
        cut(wait, held.period.until, limit_s, Diagnosis{Cause::unexplained, given_by_record});
    }
  }

 private:
  std::vector<QueuedTime> given_;
  std::span<const Time> held_until_;
  engine::JobKinds& kinds_;
  std::vector<JobWait>& waits_;
};

/// From when all of a job's partitions are taken to be down.
Time down_since(const Scenario& scenario, std::span<const PartitionIndex> partitions) {
  Time since = -never;
  for (const PartitionIndex partition : partitions) {
    const auto found = scenario.down_since.find(partition);
    since = std::max(since, found == scenario.down_since.end() ? never : found->second);
  }
  return since;
}

}  // namespace

std::vector<JobWait> waits_in(const Scenario& scenario, const Schedule& schedule,
                              engine::JobKinds& kinds, const Moment& moment,
                              std::span<const Time> held_until) {
  const Trace& trace = *scenario.trace;
  std::vector<JobWait> waits;
  WaitCutter cutter(schedule, kinds, held_until, waits);
  std::vector<Time> waits_since(trace.jobs.size());
  std::ranges::transform(trace.jobs, waits_since.begin(), &TraceJob::eligible_at);
  // A job's requeued runs are in order of start, and all come before its last.
  for (const auto* runs : {&schedule.requeued, &schedule.jobs}) {
    for (const ScheduledJob& run : *runs) {
      const Time since = std::exchange(waits_since[run.job], run.end_at);
      JobWait wait = {{since, run.start_at}, &run, run.job, run.partition};
      if (since != trace.jobs[run.job].eligible_at) {
        cutter.cut(wait, since + engine::Engine::requeue_delay_s, run.limit_s,
                   Diagnosis{Cause::latency, "the two minutes that a requeued job must wait"});
      }
      cutter.cut_given(wait, run.limit_s);
      cutter.cut(wait, run.start_at, run.limit_s, {}, true);
    }
  }
  for (const auto& [job, period] : schedule.unstarted) {
    const std::vector<PartitionIndex> partitions = kinds.partitions_of(job);
    const Seconds limit_s = kinds.limit_of(job);
    JobWait wait = {period, nullptr, job, partitions.front()};
    cutter.cut_given(wait, limit_s);
    const Time down_at = trace.at(job).is_pending ? down_since(scenario, partitions) : never;
    cutter.cut(wait, down_at, limit_s, kinds.bar_on(job), period.until < trace.at(job).left_at);
    if (down_at == never) continue;
    const std::string& name = scenario.conf.cluster.partitions[wait.partition].name;
    cutter.cut(wait, never, limit_s,
               Diagnosis{Cause::never_starts, moment.keep("State=DOWN of the partition " + name)});
  }
  std::ranges::sort(waits, {},
                    [](const JobWait& wait) { return std::pair(wait.job, wait.period.since); });
  return waits;
}

Seconds longest_wait_for_pass(const Scenario& scenario) {
  // A cycle takes time itself, and so does the epilog of a job that has ended.
  constexpr Seconds slack_s = 30;
  const SchedulerPolicy& policy = scenario.conf.scheduler;
  if (scenario.scheduler != SchedulerKind::slurm) return 0;
  return std::max(policy.sched_interval_s, policy.backfill ? policy.bf_interval_s : 0) + slack_s;
}

}  // namespace sjp
