#include "sim/replay/recorder.hpp"

#include "sim/replay/overtaking.hpp"

namespace sjp::engine {
namespace {

constexpr std::size_t jobs_between_reports = 256;
/// Of a job that never started in the record, and so has no run to write down.
constexpr std::uint32_t no_place = std::numeric_limits<std::uint32_t>::max();

std::string_view why_stuck(Reason reason) {
  switch (reason) {
    case Reason::user_cpu_cap:
    case Reason::account_cpu_cap:
    case Reason::running_cap:
    case Reason::usage_limit:
      return "it is above a limit of its QOS or association";
    case Reason::bad_constraints:
      return to_string(DenyReason::nodelist);
    default:
      return "the nodes that it needs, or those of a job ahead of it, are never available";
  }
}

}  // namespace

Recorder::Recorder(const Scenario& scenario, Engine& engine, const ProgressFunction& progress)
    : trace_(*scenario.trace),
      engine_(engine),
      progress_(progress),
      jobs_(trace_.positions()),
      has_left_(trace_.unstarted.size()),
      keeps_places_(engine.conf().preemption.type != PreemptPolicy::Type::none) {
  const Cluster& cluster = engine.conf().cluster;
  schedule_.cluster = std::make_shared<const Cluster>(cluster);
  schedule_.jobs.reserve(jobs_);
  // Pages that are never written cost nothing, and growing would copy the largest thing we keep.
  const auto node_count = std::ssize(cluster.nodes);
  const std::int64_t node_cpus = std::max<std::int64_t>(cluster.capacity().cpus / node_count, 1);
  std::int64_t shares = 0;
  for (const TraceJob& job : scenario.trace->jobs) {
    const std::int64_t nodes =
        job.nodes > 0 ? job.nodes : 1 + (2 * std::int64_t{job.asked.cpus} / node_cpus);
    shares += std::clamp<std::int64_t>(nodes, 1, node_count);
  }
  schedule_.shares.reserve(static_cast<std::size_t>(shares));
  for (std::uint32_t job = 0; job < jobs_; ++job) settle(job, -1);
  engine.add_observer(*this);
  if (!scenario.keeps_unexplained || trace_.unexplained_s.empty()) return;
  given_.resize(jobs_);
  overtaken_at_ = overtaken_at(trace_);
  engine.set_gate([this](std::uint32_t job) { return held_until(job); });
}

// A stretch passes only when nothing else holds the job, as it did in the record. Whatever held the
// job then was over by its recorded start.
Time Recorder::held_until(std::uint32_t job) {
  const TraceJob& own = trace_.at(job);
  const Time now = engine_.now();
  if (job < overtaken_at_.size()) overtaken_at_[job] = never;
  if (given_[job] == own.unexplained_count) return now;
  Seconds length_s = trace_.unexplained_of(own)[given_[job]++];
  // Such a stretch ended when another job took the room, which this one must not take first.
  if (given_[job] < own.unexplained_count)
    length_s += engine_.conf().scheduler.batch_sched_delay_s + 1;
  const Time until =
      std::min({now + length_s, own.recorded_start_at + own.earlier_run_s, own.left_at});
  if (until > now) schedule_.given.push_back({job, {now, until}});
  return until;
}

bool Recorder::leave(std::uint32_t job, Time at) {
  if (has_left_[job - trace_.jobs.size()]) return false;
  has_left_[job - trace_.jobs.size()] = true;
  settle(job, 1);
  const Time since = trace_.at(job).eligible_at;
  schedule_.unstarted.push_back({job, {since, std::max(at, since)}});
  return true;
}

void Recorder::follow(std::uint32_t job, JobSlot slot) {
  if (job < overtaken_at_.size() && overtaken_at_[job] > engine_.now()) {
    engine_.plan_change(overtaken_at_[job], [this, job, slot] {
      if (overtaken_at_[job] != never) engine_.set_eligible_at(slot, engine_.now());
    });
  }
  if (job < trace_.jobs.size()) return;
  engine_.plan_change(trace_.at(job).left_at, [this, job, slot] {
    if (leave(job, trace_.at(job).left_at)) engine_.cancel(slot);
  });
}

std::size_t Recorder::done() const {
  return schedule_.jobs.size() + schedule_.unschedulable.size() + schedule_.unstarted.size() +
         passed_over_ - requeued_.size();
}

void Recorder::settle(std::uint32_t job, std::int32_t sign, Time end_at) {
  if (trace_.period.until == never || trace_.at(job).eligible_at >= trace_.period.until) return;
  unsettled_ -= sign;
  if (keeps_places_) exposed_until_ = std::max(exposed_until_, end_at);
}

bool Recorder::has_seen_the_period() const {
  return unsettled_ == 0 && engine_.now() > std::max(trace_.period.until, exposed_until_) &&
         !engine_.is_preempting();
}

void Recorder::report() const {
  if (progress_ && (done() % jobs_between_reports == 0 || done() == jobs_)) progress_(done());
}

void Recorder::started(const Start& start) {
  if (start.tag >= trace_.jobs.size()) {
    if (start.job < places_.size()) places_[start.job] = no_place;
    leave(start.tag, start.start_at);
    return;
  }
  if (!overtaken_at_.empty()) overtaken_at_[start.tag] = never;
  settle(start.tag, 1, start.end_at);
  schedule_.jobs.push_back({.job = start.tag,
                            .partition = start.partition,
                            .start_at = start.start_at,
                            .end_at = start.end_at,
                            .limit_s = start.limit_s,
                            .first_share = static_cast<std::uint32_t>(schedule_.shares.size()),
                            .share_count = static_cast<std::uint32_t>(start.shares.size()),
                            .backfilled = start.backfilled});
  schedule_.shares.insert(schedule_.shares.end(), start.shares.begin(), start.shares.end());
  if (start.shares.size() > 1 && !std::ranges::is_sorted(start.shares, {}, &NodeAllocation::node)) {
    std::ranges::sort(std::span(schedule_.shares).last(start.shares.size()), {},
                      &NodeAllocation::node);
  }
  if (keeps_places_) {
    places_.resize(std::max<std::size_t>(places_.size(), start.job + 1), no_place);
    places_[start.job] = static_cast<std::uint32_t>(schedule_.jobs.size() - 1);
    if (const auto found = last_requeued_.find(start.tag); found != last_requeued_.end()) {
      const ScheduledJob& before = schedule_.jobs[found->second];
      schedule_.jobs.back().preemptions = before.preemptions;
      schedule_.jobs.back().earlier_run_s = static_cast<std::int32_t>(
          std::min<Seconds>(before.earlier_run_s + before.end_at - before.start_at, no_cap));
    }
  }
  report();
}

void Recorder::preempted(JobSlot job, PreemptMode mode) {
  if (job >= places_.size() || places_[job] == no_place) return;
  const std::uint32_t place = places_[job];
  ScheduledJob& run = schedule_.jobs[place];
  if (run.preemptions < UINT16_MAX) ++run.preemptions;
  if (mode == PreemptMode::suspend) return schedule_.suspensions.push_back({place, engine_.now()});
  run.end_at = engine_.now();
  run.is_lost = true;
  if (mode != PreemptMode::requeue) return;
  settle(run.job, -1);
  requeued_.push_back(place);
  last_requeued_[run.job] = place;
}

void Recorder::resumed(JobSlot job, Time end_at) {
  if (job >= places_.size() || places_[job] == no_place) return;
  schedule_.jobs[places_[job]].end_at = end_at;
  settle(schedule_.jobs[places_[job]].job, 0, end_at);
  std::ranges::find(schedule_.suspensions.rbegin(), schedule_.suspensions.rend(), places_[job],
                    &Suspension::job)
      ->until = engine_.now();
}

void Recorder::move_out_requeued() {
  std::ranges::sort(requeued_);
  for (Suspension& one : schedule_.suspensions)
    one.job -= static_cast<std::uint32_t>(std::ranges::lower_bound(requeued_, one.job) -
                                          requeued_.begin());
  std::size_t kept = 0;
  for (std::uint32_t place = 0; place < schedule_.jobs.size(); ++place) {
    if (std::ranges::binary_search(requeued_, place)) {
      schedule_.requeued.push_back(schedule_.jobs[place]);
    } else {
      schedule_.jobs[kept++] = schedule_.jobs[place];
    }
  }
  schedule_.jobs.resize(kept);
}

void Recorder::refuse(std::uint32_t job, std::string_view reason) {
  if (job < trace_.jobs.size()) {
    schedule_.unschedulable.push_back({job, std::string(reason)});
    settle(job, 1);
  } else {
    leave(job, trace_.at(job).left_at);
  }
  report();
}

bool Recorder::is_over() {
  idle_since_ = engine_.awaits_anything() ? never : std::min(idle_since_, engine_.now());
  return (done() == jobs_ && !engine_.is_preempting()) || engine_.now() - idle_since_ > patience_s;
}

Schedule Recorder::finish(Names warnings) {
  for (const auto& [slot, job] : engine_.pending_jobs()) {
    refuse(job, why_stuck(engine_.reason(slot)));
  }
  std::ranges::sort(schedule_.unschedulable, {}, &UnschedulableJob::job);
  if (!requeued_.empty()) move_out_requeued();
  schedule_.warnings.insert(schedule_.warnings.begin(), warnings.begin(), warnings.end());
  return std::move(schedule_);
}

}  // namespace sjp::engine
