#include "sim/lab/why/queue_history.hpp"

namespace sjp {
namespace {

Seconds longest_wait_for_pass(const Scenario& scenario) {
  const SchedulerPolicy& policy = scenario.conf.scheduler;
  if (scenario.scheduler != SchedulerKind::slurm) return 0;
  return std::max(policy.sched_interval_s, policy.backfill ? policy.bf_interval_s : 0);
}

}  // namespace

QueueHistory::QueueHistory(const Scenario& scenario, const Schedule& schedule)
    : schedule_(schedule),
      kinds_(scenario, schedule),
      pass_s_(longest_wait_for_pass(scenario)),
      steps_(steps_of(schedule, nullptr)),
      moment_(scenario.conf.cluster),
      outages_(moment_.sizes.size()) {
  find_waits(*scenario.trace);
  for (const Wait& wait : waits_)
    events_.insert(events_.end(),
                   {{wait.period.since, wait.kind, 1}, {wait.period.until, wait.kind, -1}});
  for (const auto& [node, period] : scenario.outages)
    events_.insert(events_.end(), {{period.since, node, 1, true}, {period.until, node, -1, true}});
  std::ranges::stable_sort(events_, {}, &Event::at);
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

void QueueHistory::find_waits(const Trace& trace) {
  std::vector<Time> waits_since(trace.jobs.size());
  std::ranges::transform(trace.jobs, waits_since.begin(), &TraceJob::eligible_at);
  // A job's requeued runs are in order of start, and all come before its last.
  for (const auto* runs : {&schedule_.requeued, &schedule_.jobs}) {
    for (const ScheduledJob& run : *runs) {
      const Time since = std::exchange(waits_since[run.job], run.end_at);
      if (since < run.start_at)
        waits_.push_back({{since, run.start_at}, &run, kinds_.kind_of(run.job)});
      last_start_at_ = std::max(last_start_at_, run.start_at);
    }
  }
  std::ranges::stable_sort(waits_, {}, [](const Wait& wait) { return wait.period.until; });
}

std::vector<Time> QueueHistory::moments() const {
  std::vector<Time> all;
  Period span = {steps_.front().at, steps_.back().at};
  for (const Wait& wait : waits_) span.since = std::min(span.since, wait.period.since);
  const auto add = [&](Time at) {
    at = std::clamp(at, span.since, span.until);
    if (all.empty() || all.back() != at) all.push_back(at);
  };
  for (const ScheduleStep& step : steps_) add(step.at);
  const auto steps = std::ssize(all);
  for (const Event& event : events_) add(event.at);
  std::inplace_merge(all.begin(), all.begin() + steps, all.end());
  for (const Time edge : reservation_edges_) {
    if (span.contains(edge)) all.insert(std::ranges::lower_bound(all, edge), edge);
  }
  all.erase(std::ranges::unique(all).begin(), all.end());
  return all;
}

void QueueHistory::move_to(Time time) {
  while (true) {
    const Time step_at = next_step_ < steps_.size() ? steps_[next_step_].at : never;
    const Time event_at = next_event_ < events_.size() ? events_[next_event_].at : never;
    if (std::min(step_at, event_at) > time) return let_pass(time);
    let_pass(std::min(step_at, event_at));
    step_at <= event_at ? take(steps_[next_step_++]) : take(events_[next_event_++]);
  }
}

void QueueHistory::let_pass(Time until) {
  if (until <= moment_.now) return;
  if (moment_.now > -never) {
    idle_cpu_s_ += static_cast<double>(idle_cpus_) * static_cast<double>(until - moment_.now);
    kinds_.let_pass(until - moment_.now);
  }
  moment_.now = until;
}

std::int32_t QueueHistory::idle_on(NodeIndex node) const {
  return outages_[node] > 0 ? 0 : std::max(moment_.free[node].cpus, 0);
}

void QueueHistory::note_free(NodeIndex node, std::int32_t cpus_before) {
  idle_cpus_ += idle_on(node) - cpus_before;
  moment_.open.assign(node, idle_on(node) > 0);
}

void QueueHistory::change_node(NodeIndex node, ScheduleStep::Kind kind, const Tres& tres) {
  const std::int32_t before = idle_on(node);
  Tres taken;
  apply_step(kind, tres, taken);
  moment_.free[node] -= taken;
  note_free(node, before);
}

void QueueHistory::take(const ScheduleStep& step) {
  const ScheduledJob& run = run_of(schedule_, step);
  for (const auto& [node, tres] : schedule_.shares_of(run)) change_node(node, step.kind, tres);
  if (step.kind > ScheduleStep::Kind::is_requeued) return;
  const std::int32_t sign = step.kind == ScheduleStep::Kind::starts ? 1 : -1;
  kinds_.charge(run, step.at, sign);
  if (kinds_[kinds_.kind_of(run.job)].lacks_default_memory) running_without_memory_ += sign;
  moment_.lacks_default_memory = running_without_memory_ > 0;
}

void QueueHistory::take(const Event& event) {
  if (event.is_outage) {
    const std::int32_t before = idle_on(event.what);
    outages_[event.what] += event.by;
    return note_free(event.what, before);
  }
  const auto jobs = waiting_.try_emplace(event.what).first;
  jobs->second += event.by;
  if (jobs->second == 0) waiting_.erase(jobs);
}

bool QueueHistory::is_due(const Wait& wait) {
  const auto is_free = [this](const NodeAllocation& share) {
    return moment_.open.contains(share.node) && moment_.free[share.node].covers(share.held);
  };
  return wait.period.contains(moment_.now) && wait.period.until <= moment_.now + pass_s_ &&
         std::ranges::all_of(schedule_.shares_of(*wait.run), is_free) &&
         sjp::diagnosis_of(moment_, kinds_.pending(wait.kind, 1)).cause == Cause::latency;
}

Diagnosis QueueHistory::diagnosis_of(const Wait& wait) {
  if (is_due(wait)) return {Cause::latency};
  const PendingJobs own = kinds_.pending(wait.kind, 1);
  const Diagnosis alone = sjp::diagnosis_of(moment_, own);
  const auto keeps_its_room = [&](const auto& kind) {
    const PendingJobs others = kinds_.pending(kind.first, kind.second);
    return is_room_kept(own, others.required->nodes) && await_nodes(moment_, others);
  };
  return alone.cause == Cause::latency && std::ranges::any_of(waiting_, keeps_its_room)
             ? Diagnosis{Cause::reserved}
             : alone;
}

QueueHistory::Look QueueHistory::look() {
  Look seen;
  // The jobs that are due take their room first, so that it is not counted for the others too.
  std::map<std::uint32_t, std::int32_t> due_jobs;
  const auto let = [&](const Wait& wait, ScheduleStep::Kind kind) {
    for (const auto& [node, tres] : schedule_.shares_of(*wait.run)) change_node(node, kind, tres);
    kinds_.charge(*wait.run, moment_.now, kind == ScheduleStep::Kind::starts ? 1 : -1);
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
    seen.queue.push_back(kinds_.pending(kind, others));
  }
  seen.idle_cpus = diagnose(moment_, seen.queue);
  seen.idle_cpus[Cause::latency] += static_cast<double>(idle_cpus - idle_cpus_);
  for (const Wait* wait : seen.due) let(*wait, ScheduleStep::Kind::ends);
  return seen;
}

}  // namespace sjp
