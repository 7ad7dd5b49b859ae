#include "sim/lab/why/queue_history.hpp"

#include "model/causes/idle.hpp"

namespace sjp {
namespace {

/// With more kinds of job in the queue, a single job is weighed against the last look at them.
constexpr std::size_t most_kinds_seen_afresh = 32;

bool is_in_order_of_submission(const SlurmConf& conf) {
  const std::vector<Partition>& partitions = conf.cluster.partitions;
  return !conf.priority.multifactor && conf.preemption.type == PreemptPolicy::Type::none &&
         std::ranges::adjacent_find(partitions, std::not_equal_to(), &Partition::priority_tier) ==
             partitions.end();
}

}  // namespace

QueueHistory::QueueHistory(const Scenario& scenario, const Schedule& schedule,
                           std::span<const Time> held_until)
    : conf_(scenario.conf),
      trace_(*scenario.trace),
      schedule_(schedule),
      moment_(conf_.cluster),
      kinds_(scenario, schedule, moment_),
      pass_s_(longest_wait_for_pass(scenario)),
      is_fifo_(is_in_order_of_submission(conf_)),
      waits_(waits_in(scenario, schedule, kinds_, moment_, held_until)),
      steps_(steps_of(schedule, nullptr)),
      outages_(moment_.sizes.size()),
      lines_(kinds_.size()),
      next_in_line_(waits_.size()) {
  for (std::uint32_t at = 0; at < waits_.size(); ++at) {
    events_.insert(events_.end(),
                   {{waits_[at].period.since, at, 1}, {waits_[at].period.until, at, -1}});
  }
  for (const auto& [node, period] : scenario.outages)
    events_.insert(events_.end(), {{period.since, node, 1, true}, {period.until, node, -1, true}});
  std::ranges::stable_sort(events_, {}, &Event::at);

  for (const NodeIndex node : conf_.unavailable_nodes) ++outages_[node];
  for (NodeIndex node = 0; node < outages_.size(); ++node) {
    moment_.free[node] = moment_.sizes[node].capacity;
    count_idle(node, 1);
  }
  moment_.now = -never;
  std::multimap<Time, const Reservation*> by_making;
  for (const Reservation& one : scenario.reservations) {
    const auto made = scenario.reservations_made_at.find(one.name);
    by_making.emplace(made == scenario.reservations_made_at.end() ? -never : made->second, &one);
  }
  for (const auto& [at, one] : by_making) {
    made_at_.push_back(at);
    reservations_.push_back(*one);
  }
  moment_.policy = &conf_.scheduler;
  moment_.is_record = schedule.record.has_value();
}

std::vector<Time> QueueHistory::moments() const {
  std::vector<Time> all;
  Period span =
      steps_.empty() ? Period{never, -never} : Period{steps_.front().at, steps_.back().at};
  for (const JobWait& wait : waits_)
    span = {std::min(span.since, wait.period.since), std::max(span.until, wait.period.until)};
  const auto add = [&](Time at) {
    at = std::clamp(at, span.since, span.until);
    if (all.empty() || all.back() != at) all.push_back(at);
  };
  for (const ScheduleStep& step : steps_) add(step.at);
  const auto steps = std::ssize(all);
  for (const Event& event : events_) add(event.at);
  std::inplace_merge(all.begin(), all.begin() + steps, all.end());
  for (const Reservation& one : reservations_) {
    for (const Time edge : {one.start_at, one.end_at}) {
      if (span.contains(edge)) all.insert(std::ranges::lower_bound(all, edge), edge);
    }
  }
  all.erase(std::ranges::unique(all).begin(), all.end());
  return all;
}

double QueueHistory::usual_kinds() const {
  std::vector<std::int32_t> jobs(kinds_.size());
  double kinds = 0;
  double sum = 0;
  for (const Event& event : events_) {
    if (event.is_outage) continue;
    std::int32_t& of_kind = jobs[waits_[event.what].kind];
    kinds -= of_kind > 0 ? 1 : 0;
    of_kind += event.by;
    kinds += of_kind > 0 ? 1 : 0;
    sum += kinds;
  }
  return sum / static_cast<double>(events_.size() + 1);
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
    idle_s_.cpus += idle_.cpus * static_cast<double>(until - moment_.now);
    idle_s_.gpus += idle_.gpus * static_cast<double>(until - moment_.now);
  }
  kinds_.move_to(until);
  moment_.reservations = {
      reservations_.begin(),
      reservations_.begin() + (std::ranges::upper_bound(made_at_, until) - made_at_.begin())};
  moment_.now = until;
}

void QueueHistory::count_idle(NodeIndex node, std::int32_t sign) {
  const bool is_out = outages_[node] > 0;
  const Tres& free = moment_.free[node];
  moment_.out.assign(node, is_out);
  moment_.open.assign(node, !is_out && free.cpus > 0);
  if (is_out) return;
  idle_.cpus += sign * std::max(free.cpus, 0);
  idle_.gpus += sign * std::max(free.gpus, 0);
}

void QueueHistory::change_node(NodeIndex node, ScheduleStep::Kind kind, const Tres& tres) {
  count_idle(node, -1);
  Tres taken;
  apply_step(kind, tres, taken);
  moment_.free[node] -= taken;
  count_idle(node, 1);
}

void QueueHistory::note_tenant(const ScheduledJob& run, std::int32_t sign) {
  const std::span<const NodeAllocation> shares = schedule_.shares_of(run);
  for (const auto& [node, held] : shares) {
    if (sign < 0) {
      moment_.remove_tenant(node, &held);
    } else {
      moment_.add_tenant(node, {engine::planned_end(run.start_at, run.limit_s), &held,
                                kinds_.owner_of(run.job).user, run.partition});
    }
  }
}

void QueueHistory::take(const ScheduleStep& step) {
  const ScheduledJob& run = run_of(schedule_, step);
  Holding all = {.nodes = static_cast<std::int32_t>(run.share_count)};
  for (const auto& [node, tres] : schedule_.shares_of(run)) {
    change_node(node, step.kind, tres);
    all.tres += tres;
  }
  if (step.kind > ScheduleStep::Kind::is_requeued) return;
  const std::int32_t sign = step.kind == ScheduleStep::Kind::starts ? 1 : -1;
  kinds_.charge(run, step.at, sign);
  note_tenant(run, sign);
  if (kinds_.lacks_default_memory(run.job)) running_without_memory_ += sign;
  moment_.lacks_default_memory = running_without_memory_ > 0;

  const TraceJob& job = trace_.jobs[run.job];
  const Partition& partition = conf_.cluster.partitions[run.partition];
  const Node& node = conf_.cluster.nodes[schedule_.shares[run.first_share].node];
  const std::int32_t cpus = job.requested_cpus > 0 ? job.requested_cpus : job.asked.cpus;
  const std::int64_t mb = job.requested_mb > 0 ? job.requested_mb : job.asked.mem_mb;
  if (!job.exclusive)
    moment_.excesses.count(run.partition, excess_cpus(conf_, partition, node, all, cpus), sign);
  moment_.excesses.count(run.partition, excess_memory(conf_, partition, all, mb), sign);
}

void QueueHistory::take(const Event& event) {
  if (event.is_outage) {
    count_idle(event.what, -1);
    outages_[event.what] += event.by;
    return count_idle(event.what, 1);
  }
  const JobWait& wait = waits_[event.what];
  moment_.wanted_cpus += 1.0 * event.by * trace_.at(wait.job).asked.cpus;
  Line& line = lines_[wait.kind];
  line.jobs += event.by;
  if (line.jobs == 0) {
    lines_[waiting_.back()].position = line.position;
    waiting_[line.position] = waiting_.back();
    waiting_.pop_back();
  } else if (event.by > 0 && line.jobs == 1) {
    line = {1, static_cast<std::uint32_t>(waiting_.size()), event.what, event.what};
    waiting_.push_back(wait.kind);
  } else if (event.by > 0) {
    next_in_line_[std::exchange(line.last, event.what)] = event.what;
  }
}

PendingJobs QueueHistory::pending(std::uint32_t kind, double jobs) {
  Line& line = lines_[kind];
  while (line.first != line.last && waits_[line.first].period.until <= moment_.now)
    line.first = next_in_line_[line.first];
  PendingJobs all = kinds_.pending(kind, jobs);
  all.first_job = waits_[line.first].job;
  all.het_job = trace_.at(all.first_job).het_job;
  all.front = trace_.at(all.first_job).submit_at;
  all.back = is_fifo_ ? trace_.at(waits_[line.last].job).submit_at : never;
  return all;
}

bool QueueHistory::is_due(const JobWait& wait) {
  return wait.is_served && wait.period.contains(moment_.now) &&
         wait.period.until <= moment_.now + pass_s_ &&
         sjp::diagnosis_of(moment_, kinds_.pending(wait.kind, 1)).cause == Cause::latency;
}

Diagnosis QueueHistory::diagnosis_of(const JobWait& wait) {
  const PendingJobs own = pending(wait.kind, 1);
  const Diagnosis alone = sjp::diagnosis_of(moment_, own);
  if (alone.cause != Cause::latency || own.blocker || is_due(wait)) return alone;
  if (waiting_.size() <= most_kinds_seen_afresh || own.het_job != 0) {
    const Look seen = look();
    const auto kind = std::ranges::find(seen.kinds, wait.kind);
    return seen.queue[static_cast<std::size_t>(kind - seen.kinds.begin())].diagnosis;
  }
  return sjp::diagnosis_of(moment_, own, rivals_);
}

QueueHistory::Look QueueHistory::look() {
  Look seen;
  // The jobs that are due take their room first, so that it is not counted for the others too.
  std::vector<const ScheduledJob*> let_in;
  const auto let = [&](const ScheduledJob& run, ScheduleStep::Kind kind) {
    const std::int32_t sign = kind == ScheduleStep::Kind::starts ? 1 : -1;
    for (const auto& [node, tres] : schedule_.shares_of(run)) change_node(node, kind, tres);
    kinds_.charge(run, moment_.now, sign);
    note_tenant(run, sign);
  };
  const auto is_free = [this](const NodeAllocation& share) {
    return moment_.free[share.node].covers(share.held);
  };
  const Idle before = idle_;
  for (const std::uint32_t kind : waiting_) lines_[kind].is_blocked = kinds_.is_blocked(kind);
  for (std::size_t at = next_event_; at < events_.size() && events_[at].at <= moment_.now + pass_s_;
       ++at) {
    if (events_[at].is_outage || events_[at].by > 0) continue;
    const JobWait& wait = waits_[events_[at].what];
    if (!is_due(wait)) continue;
    seen.due.push_back(&wait);
    --lines_[wait.kind].jobs;
    if (wait.run == nullptr || !std::ranges::all_of(schedule_.shares_of(*wait.run), is_free))
      continue;
    let(*let_in.emplace_back(wait.run), ScheduleStep::Kind::starts);
  }
  for (const std::uint32_t kind : waiting_) {
    if (lines_[kind].jobs == 0) continue;
    seen.kinds.push_back(kind);
    PendingJobs& alike = seen.queue.emplace_back(pending(kind, lines_[kind].jobs));
    // Their user is not at the cap until the scheduler has come to those jobs.
    if (alike.blocker && alike.blocker->cause == Cause::limit && !lines_[kind].is_blocked)
      alike.blocker = Diagnosis{Cause::latency};
  }
  rivals_ = diagnose(moment_, seen.queue);
  seen.idle = idle_by_cause(moment_, seen.queue);
  seen.idle.cpus[Cause::latency] += before.cpus - idle_.cpus;
  seen.idle.gpus[Cause::latency] += before.gpus - idle_.gpus;
  for (const ScheduledJob* run : let_in) let(*run, ScheduleStep::Kind::ends);
  for (const JobWait* wait : seen.due) ++lines_[wait->kind].jobs;
  return seen;
}

}  // namespace sjp
