#include "sim/engine/engine.hpp"

#include <utility>

#include "model/util/error.hpp"

namespace sjp::engine {

namespace {

double usage_factor(const Owner& owner) {
  return owner.qos != nullptr ? owner.qos->usage_factor : 1;
}

}  // namespace

Engine::Engine(SlurmConf conf, Accounting accounting, EngineOptions options)
    : conf_(std::move(conf)),
      options_(options),
      priorities_(conf_.priority, accounting, options.start_at),
      accounts_(std::move(accounting), conf_, priorities_.fair_share(), options.start_at),
      billing_(conf_),
      request_cache_(conf_, accounts_, billing_),
      machine_(conf_.cluster),
      preemption_(conf_, accounts_.accounting(), machine_),
      waiting_(accounts_, priorities_, preemption_, machine_.allocations()),
      accrual_(conf_.priority, accounts_),
      easy_pass_({conf_.scheduler, machine_, waiting_, preemption_, *this}),
      main_pass_({conf_.scheduler, machine_, waiting_, preemption_, *this}),
      backfill_({conf_.scheduler, machine_, waiting_, preemption_, *this}),
      cycle_timer_(conf_.scheduler, options.start_at, options.skips_idle),
      now_(options.start_at) {
  if (conf_.cluster.nodes.empty()) throw Error("the cluster to simulate has no nodes");
  for (const NodeIndex node : conf_.unavailable_nodes) {
    machine_.set_condition(node, NodeCondition::unavailable);
  }
  if (priorities_.weighs_usage()) priorities_.fair_share().refresh(now_);
  known_associations_ = accounts_.associations();
}

std::uint32_t Engine::het_job_of(const Arrival& arrival) {
  if (arrival.het_job == 0 || is_easy() || !conf_.scheduler.backfill) return 0;
  return new_het_jobs_.try_emplace(arrival.het_job, submissions_ + 1).first->second;
}

JobSlot Engine::add(const JobTerms& terms, const Arrival& arrival) {
  if ((known_associations_ != accounts_.associations() || has_new_past_use_) &&
      priorities_.weighs_usage()) {
    has_new_past_use_ = false;
    known_associations_ = accounts_.associations();
    priorities_.fair_share().refresh(now_);
    waiting_.reorder();
    ++versions_.standings;
  }
  if (free_slots_.empty()) {
    free_slots_.push_back(static_cast<JobSlot>(jobs_.size()));
    jobs_.emplace_back();
  }
  const JobSlot slot = free_slots_.back();
  free_slots_.pop_back();
  const LineKey key = {.demand = terms.demand.get(),
                       .owner = terms.owner,
                       .bias = arrival.bias,
                       .array = arrival.array,
                       .throttle = arrival.throttle,
                       .limit_s = accounts_.caps_run_time() ? planned_end(0, arrival.limit_s) : 0,
                       .het_job = het_job_of(arrival)};
  jobs_[slot] = {.line = &waiting_.join(key, terms.demand),
                 .entry = {.limit_s = arrival.limit_s, .order = submissions_++, .job = slot},
                 .run_s = std::min(arrival.run_s, arrival.limit_s),
                 .submit_at = std::min(now_, arrival.eligible_at),
                 .tag = arrival.tag,
                 .phase = Phase::parked};
  return slot;
}

JobSlot Engine::submit(const JobTerms& terms, const Arrival& arrival) {
  const JobSlot slot = add(terms, arrival);
  set_eligible_at(slot, arrival.eligible_at);
  return slot;
}

JobSlot Engine::adopt(const JobTerms& terms, const Arrival& arrival, Time start_at,
                      std::span<const NodeAllocation> shares) {
  const JobSlot slot = add(terms, arrival);
  run(slot, start_at, shares, false);
  return slot;
}

bool Engine::start_as_recorded(JobSlot slot, Time start_at) {
  EngineJob& job = jobs_[slot];
  Outlook outlook(machine_.allocations());
  NodeChooser chooser(machine_);
  UsableNodes room;
  for (job.lane = 0; job.lane < job.line->lanes.size(); ++job.lane) {
    const Lane& lane = job.line->lanes[job.lane];
    const Shape& shape = lane.shape();
    // It may have begun before its node was drained or reserved.
    for (const bool minds_state : {true, false}) {
      room = {.nodes = shape.nodes, .free = machine_.allocations().free()};
      if (minds_state) machine_.find_room(shape, lane.tenant(), now_, now_ + 1, room);
      outlook.begin(shape, room);
      if (!outlook.fits()) continue;
      withdraw(slot);
      run(slot, start_at, chooser.choose(NodeRule::neighbours, shape, outlook), false);
      return true;
    }
  }
  job.run_s -= std::min(now_ - start_at, job.run_s);
  return false;
}

void Engine::add_past_use(const JobTerms& terms, Period period) {
  if (terms.demand->options.empty()) return;
  const Owner& owner = *terms.owner;
  const PartitionRequest& option = *terms.demand->options[0];
  priorities_.fair_share().add_past_use(owner.in(option.partition).holder,
                                        option.expected.billing * usage_factor(owner), period);
  accounts_.add_past_use(owner, option.partition, option.expected, option.shape.licenses, period);
  has_new_past_use_ = true;
}

void Engine::plan_change(Time at, std::function<void()> change) {
  if (at <= now_) return change();
  if (at < never) planned_.emplace(at, std::move(change));
}

void Engine::set_eligible_at(JobSlot slot, Time eligible_at) {
  withdraw(slot);
  EngineJob& job = jobs_[slot];
  stop_accruing(slot);
  job.eligible_at = eligible_at;
  job.entry.accrues_from = conf_.priority.accrue_always ? job.submit_at : eligible_at;
  queue_or_park(slot);
}

void Engine::queue_or_park(JobSlot slot) {
  EngineJob& job = jobs_[slot];
  if (accrual_.is_on() && job.eligible_at <= now_ && !job.line->lanes.empty() &&
      !accrual_.enter(job.entry, *job.line->key.owner, job.line->lanes[0].option->partition))
    job.admitted_at = never;
  set_rank(job);
  if (job.eligible_at > now_) {
    set_timer(eligibilities_, slot, job.eligible_at);
  } else if (!job.line->lanes.empty()) {
    job.phase = Phase::queued;
    last_queued_at_ = now_;
    waiting_.enqueue(*job.line, job.entry);
  }
  ask_for_pass();
  if (!options_.is_watched) return;
  job.is_seen = false;
  unseen_.push_back(slot);
  touch(slot);
}

void Engine::withdraw(JobSlot slot) {
  EngineJob& job = jobs_[slot];
  if (job.phase == Phase::queued) waiting_.remove(*job.line, job.entry);
  job.phase = Phase::parked;
  if (std::exchange(job.timer, 0) != 0) drop_dead_timers();
}

void Engine::move_to_line(JobSlot slot, const JobTerms& terms, Seconds fixed_age_s) {
  PendingLine& old_line = *jobs_[slot].line;
  LineKey key = old_line.key;
  key.demand = terms.demand.get();
  key.owner = terms.owner;
  key.fixed_age_s = fixed_age_s;
  jobs_[slot].line = &waiting_.join(key, terms.demand);
  PendingQueue::leave(old_line);
}

void Engine::update(JobSlot slot, const JobTerms& terms, AgeOnUpdate age) {
  withdraw(slot);
  EngineJob& job = jobs_[slot];
  if (age == AgeOnUpdate::lost) job.entry.accrues_from = std::max(job.entry.accrues_from, now_);
  if (age == AgeOnUpdate::lost || terms.owner != job.line->key.owner) stop_accruing(slot);
  set_rank(job);
  job.lacks_age = job.lacks_age || age != AgeOnUpdate::kept;
  Seconds fixed_age_s = LineKey::ages_freely;
  if (priorities_.weighs_age()) {
    fixed_age_s = job.lacks_age ? 0 : std::max<Seconds>(now_ - job.entry.rank_at, 0);
    updated_.push_back(slot);
  }
  move_to_line(slot, terms, fixed_age_s);
  queue_or_park(slot);
}

void Engine::start(const Cursor& cursor, const Lane& lane, std::span<const NodeAllocation> shares,
                   bool backfilled) {
  start_or_hold(cursor, lane, shares, backfilled, gate_opens_at(cursor));
}

Time Engine::gate_opens_at(const Cursor& cursor) {
  return gate_ ? gate_(jobs_[cursor.entry().job].tag) : now_;
}

void Engine::start_or_hold(const Cursor& cursor, const Lane& lane,
                           std::span<const NodeAllocation> shares, bool backfilled, Time until) {
  const JobSlot slot = cursor.entry().job;
  waiting_.mark_gone(*cursor.line, cursor.position);
  if (until > now_) {
    jobs_[slot].phase = Phase::parked;
    jobs_[slot].eligible_at = until;
    return queue_or_park(slot);
  }
  jobs_[slot].lane = static_cast<std::uint32_t>(&lane - cursor.line->lanes.data());
  jobs_[slot].start_priority = cursor.priority();
  run(slot, now_, shares, backfilled);
}

void Engine::start_together(std::span<const Component> components) {
  Time until = now_;
  for (const Component& one : components) until = std::max(until, gate_opens_at(one.cursor));
  for (const auto& [cursor, shares] : components)
    start_or_hold(cursor, *cursor.lane, shares, true, until);
}

void Engine::run(JobSlot slot, Time start_at, std::span<const NodeAllocation> shares,
                 bool backfilled) {
  stop_accruing(slot);
  EngineJob& job = jobs_[slot];
  const Time end_at = std::clamp(start_at + job.run_s, now_, never);
  job.phase = Phase::running;
  job.end_at = end_at;
  job.held_until = std::max(planned_end(start_at, job.entry.limit_s), now_);
  hold(slot, shares);
  set_timer(ends_, slot, end_at);
  const Start start = {.job = slot,
                       .tag = job.tag,
                       .partition = job.line->lanes[job.lane].option->partition,
                       .start_at = start_at,
                       .end_at = end_at,
                       .limit_s = job.entry.limit_s,
                       .shares = shares,
                       .backfilled = backfilled};
  if (preemption_.is_on()) {
    preemption_.note_start({.job = slot,
                            .order = job.entry.order,
                            .tier = job.line->lanes[job.lane].option->tier,
                            .qos = job.line->key.owner->qos,
                            .start_at = start_at,
                            .shares = {shares.begin(), shares.end()}},
                           start.partition);
  }
  for (Observer* observer : observers_) observer->started(start);
}

void Engine::hold(JobSlot slot, std::span<const NodeAllocation> shares) {
  EngineJob& job = jobs_[slot];
  const Lane& lane = job.line->lanes[job.lane];
  machine_.hold(slot, job.held_until, shares, lane.shape().reservation, lane.tenant());
  job.held = {.nodes = static_cast<std::int32_t>(shares.size())};
  if (lane.caps.empty() && !priorities_.weighs_usage()) return charge(slot, 1);
  for (const NodeAllocation& share : shares) job.held.tres += share.held;
  // A suspended job is not billed.
  if (std::ranges::count(suspended_, slot, &Suspended::job) == 0)
    job.held.billing = billing_.of(lane.option->partition, job.held, lane.shape().licenses);
  charge(slot, 1);
}

void Engine::release(JobSlot slot) {
  const EngineJob& job = jobs_[slot];
  charge(slot, -1);
  const Lane& lane = job.line->lanes[job.lane];
  machine_.release(slot, job.held_until, lane.shape().reservation, lane.tenant());
}

void Engine::charge(JobSlot slot, std::int32_t sign) {
  const EngineJob& job = jobs_[slot];
  const Lane& lane = job.line->lanes[job.lane];
  for (const Cap& cap : lane.caps) {
    if (cap.counts_distinct_nodes()) {
      cap.charge_nodes(machine_.allocations().shares_of(slot, job.held_until), sign);
    } else {
      cap.charge(cap.meter.read(job.held, lane.shape().licenses), job.held_until - now_, sign);
    }
    if (cap.most != Cap::none) ++versions_.standings;
  }
  if (priorities_.weighs_usage()) {
    const Owner& owner = *job.line->key.owner;
    priorities_.fair_share().change_use(lane.holder, sign * job.held.billing * usage_factor(owner),
                                        now_);
  }
  ++versions_.nodes;
  cycle_timer_.note_change();
}

void Engine::stop(JobSlot slot) {
  release(slot);
  if (!preemption_.has_candidates()) return;
  preemption_.forget(slot);
  std::erase_if(suspended_, [slot](const Suspended& one) { return one.job == slot; });
  if (std::exchange(jobs_[slot].fate, PreemptMode::off) != PreemptMode::off) --doomed_;
}

void Engine::finish(JobSlot slot) {
  EngineJob& job = jobs_[slot];
  if (job.phase == Phase::running) stop(slot);
  stop_accruing(slot);
  for (Observer* observer : observers_) observer->ended(slot);
  PendingQueue::leave(*job.line);
  job.phase = Phase::gone;
  job.timer = 0;
  free_slots_.push_back(slot);
}

void Engine::cancel(JobSlot slot) {
  if (!is_running(slot)) withdraw(slot);
  finish(slot);
  hand_back_to_suspended();
  drop_dead_timers();
  ask_for_pass();
}

void Engine::requeue(JobSlot slot, const JobTerms& terms, Time eligible_at) {
  stop(slot);
  move_to_line(slot, terms, LineKey::ages_freely);
  jobs_[slot].submit_at = now_;
  set_eligible_at(slot, eligible_at);
}

void Engine::shrink(JobSlot slot, std::span<const NodeAllocation> kept) {
  release(slot);
  hold(slot, kept);
  ask_for_pass();
}

void Engine::set_node_condition(NodeIndex node, NodeCondition condition) {
  machine_.set_condition(node, condition);
  ++versions_.nodes;
  ++versions_.standings;
  ask_for_pass();
}

void Engine::add_reservation(Reservation reservation) {
  if (reservation.end_at <= now_) return;
  machine_.add_reservation(std::move(reservation));
  reservation_edge_at_ = machine_.next_reservation_edge(now_);
  ++versions_.reservations;
  ask_for_pass();
}

void Engine::remove_reservation(std::string_view name) {
  machine_.remove_reservation(name);
  reservation_edge_at_ = machine_.next_reservation_edge(now_);
  ++versions_.reservations;
  ask_for_pass();
}

bool Engine::set_cpu_caps(std::string_view qos, CpuCaps caps) {
  if (!accounts_.set_cpu_caps(qos, caps)) return false;
  waiting_.reread_caps();
  ++versions_.standings;
  // Slurm starts no pass for this.
  if (is_easy()) ask_for_pass();
  cycle_timer_.note_change();
  return true;
}

void Engine::touch(JobSlot slot) {
  if (jobs_[slot].phase == Phase::gone) return;
  for (Observer* observer : observers_) observer->touched(slot);
}

}  // namespace sjp::engine
