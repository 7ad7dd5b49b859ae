#include "sim/lab/why/queue_history.hpp"

namespace sjp {
namespace {

Seconds longest_wait_for_pass(const Scenario& scenario) {
  const SchedulerPolicy& policy = scenario.conf.scheduler;
  if (scenario.scheduler != SchedulerKind::slurm) return 0;
  return std::max(policy.sched_interval_s, policy.backfill ? policy.bf_interval_s : 0);
}

}  // namespace

Retrace::Retrace(const Scenario& scenario, const Schedule& schedule)
    : schedule_(schedule),
      demands_(scenario, schedule),
      pass_s_(longest_wait_for_pass(scenario)),
      steps_(steps_of(schedule, nullptr)),
      moment_(scenario.conf.cluster),
      outages_(moment_.sizes.size()) {
  find_waits(*scenario.trace);
  for (const Wait& wait : waits_)
    changes_.insert(changes_.end(),
                    {{wait.period.since, wait.kind, 1}, {wait.period.until, wait.kind, -1}});
  for (const auto& [node, period] : scenario.outages)
    changes_.insert(changes_.end(),
                    {{period.since, node, 1, true}, {period.until, node, -1, true}});
  std::ranges::stable_sort(changes_, {}, &Change::at);
  for (const Reservation& one : scenario.reservations)
    reservation_edges_.insert(reservation_edges_.end(), {one.start_at, one.end_at});

  for (const NodeIndex node : scenario.conf.unavailable_nodes) ++outages_[node];
  for (NodeIndex node = 0; node < outages_.size(); ++node) {
    moment_.free[node] = moment_.sizes[node].capacity;
    note_free(node, 0);
  }
  moment_.now = -never;
  moment_.reservations = scenario.reservations;
}

void Retrace::find_waits(const Trace& trace) {
  std::vector<Time> waits_since(trace.jobs.size());
  std::ranges::transform(trace.jobs, waits_since.begin(), &TraceJob::eligible_at);
  // A job's requeued runs are in order of start, and all come before its last.
  for (const auto* runs : {&schedule_.requeued, &schedule_.jobs}) {
    for (const ScheduledJob& run : *runs) {
      const Time since = std::exchange(waits_since[run.job], run.end_at);
      if (since < run.start_at)
        waits_.push_back({{since, run.start_at}, &run, demands_.kind_of(run.job)});
      last_start_at_ = std::max(last_start_at_, run.start_at);
    }
  }
  std::ranges::stable_sort(waits_, {}, [](const Wait& wait) { return wait.period.until; });
}

std::vector<Time> Retrace::moments() const {
  std::vector<Time> all;
  Period span = {steps_.front().at, steps_.back().at};
  for (const Wait& wait : waits_) span.since = std::min(span.since, wait.period.since);
  const auto add = [&](Time at) {
    at = std::clamp(at, span.since, span.until);
    if (all.empty() || all.back() != at) all.push_back(at);
  };
  for (const ScheduleStep& step : steps_) add(step.at);
  const auto steps = std::ssize(all);
  for (const Change& change : changes_) add(change.at);
  std::inplace_merge(all.begin(), all.begin() + steps, all.end());
  for (const Time edge : reservation_edges_) {
    if (span.contains(edge)) all.insert(std::ranges::lower_bound(all, edge), edge);
  }
  all.erase(std::ranges::unique(all).begin(), all.end());
  return all;
}

void Retrace::move_to(Time time) {
  while (true) {
    const Time step_at = next_step_ < steps_.size() ? steps_[next_step_].at : never;
    const Time change_at = next_change_ < changes_.size() ? changes_[next_change_].at : never;
    if (std::min(step_at, change_at) > time) return let_pass(time);
    let_pass(std::min(step_at, change_at));
    step_at <= change_at ? take(steps_[next_step_++]) : take(changes_[next_change_++]);
  }
}

void Retrace::let_pass(Time until) {
  if (until <= moment_.now) return;
  if (moment_.now > -never) {
    idle_cpu_s_ += static_cast<double>(idle_cpus_) * static_cast<double>(until - moment_.now);
    demands_.let_pass(until - moment_.now);
  }
  moment_.now = until;
}

std::int32_t Retrace::idle_on(NodeIndex node) const {
  return outages_[node] > 0 ? 0 : std::max(moment_.free[node].cpus, 0);
}

void Retrace::note_free(NodeIndex node, std::int32_t cpus_before) {
  idle_cpus_ += idle_on(node) - cpus_before;
  moment_.open.assign(node, idle_on(node) > 0);
}

void Retrace::change_node(NodeIndex node, ScheduleStep::Kind kind, const Tres& held) {
  const std::int32_t before = idle_on(node);
  Tres taken;
  apply_step(kind, held, taken);
  moment_.free[node] -= taken;
  note_free(node, before);
}

void Retrace::take(const ScheduleStep& step) {
  const ScheduledJob& run = run_of(schedule_, step);
  for (const auto& [node, held] : schedule_.shares_of(run)) change_node(node, step.kind, held);
  if (step.kind > ScheduleStep::Kind::is_requeued) return;
  const std::int32_t sign = step.kind == ScheduleStep::Kind::starts ? 1 : -1;
  demands_.charge(run, step.at, sign);
  if (demands_[demands_.kind_of(run.job)].lacks_default_memory) running_without_memory_ += sign;
  moment_.lacks_default_memory = running_without_memory_ > 0;
}

void Retrace::take(const Change& change) {
  if (change.is_outage) {
    const std::int32_t before = idle_on(change.what);
    outages_[change.what] += change.by;
    return note_free(change.what, before);
  }
  const auto jobs = waiting_.try_emplace(change.what).first;
  jobs->second += change.by;
  if (jobs->second == 0) waiting_.erase(jobs);
}

bool Retrace::is_due(const Wait& wait) {
  const auto is_free = [this](const NodeAllocation& share) {
    return moment_.open.contains(share.node) && moment_.free[share.node].covers(share.held);
  };
  return wait.period.contains(moment_.now) && wait.period.until <= moment_.now + pass_s_ &&
         std::ranges::all_of(schedule_.shares_of(*wait.run), is_free) &&
         sjp::diagnosis_of(moment_, demands_.waiters(wait.kind, 1)).cause == Cause::latency;
}

Diagnosis Retrace::diagnosis_of(const Wait& wait) {
  if (is_due(wait)) return {Cause::latency};
  const Diagnosis alone = sjp::diagnosis_of(moment_, demands_.waiters(wait.kind, 1));
  return alone.cause == Cause::latency && waiting_.size() > 1 ? Diagnosis{Cause::reserved} : alone;
}

Retrace::Look Retrace::look() {
  Look seen;
  // The jobs that are due take their room first, so that it is not counted for the others too.
  std::map<std::uint32_t, std::int32_t> due_jobs;
  const auto let = [&](const Wait& wait, ScheduleStep::Kind kind) {
    for (const auto& [node, held] : schedule_.shares_of(*wait.run)) change_node(node, kind, held);
    demands_.charge(*wait.run, moment_.now, kind == ScheduleStep::Kind::starts ? 1 : -1);
  };
  const std::int64_t idle_cpus = idle_cpus_;
  for (auto wait = std::ranges::upper_bound(waits_, moment_.now, {},
                                            [](const Wait& it) { return it.period.until; });
       wait != waits_.end() && wait->period.until <= moment_.now + pass_s_; ++wait) {
    if (!is_due(*wait)) continue;
    seen.due.push_back(&*wait);
    ++due_jobs[wait->kind];
    let(*wait, ScheduleStep::Kind::starts);
  }
  for (const auto& [kind, jobs] : waiting_) {
    const auto due = due_jobs.find(kind);
    const std::int32_t others = jobs - (due == due_jobs.end() ? 0 : due->second);
    if (others == 0) continue;
    seen.kinds.push_back(kind);
    seen.queue.push_back(demands_.waiters(kind, others));
  }
  seen.idle_cpus = diagnose(moment_, seen.queue);
  seen.idle_cpus[Cause::latency] += static_cast<double>(idle_cpus - idle_cpus_);
  for (const Wait* wait : seen.due) let(*wait, ScheduleStep::Kind::ends);
  return seen;
}

}  // namespace sjp
