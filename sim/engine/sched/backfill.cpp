#include "sim/engine/sched/backfill.hpp"

namespace sjp::engine {
namespace {

/// `bf_max_job_array_resv`.
constexpr std::size_t most_tasks_booked = 20;
/// Slurm's look ahead takes running jobs away in batches, of which the first spans this long.
constexpr Seconds first_batch_s = 30;
/// The look ahead then begins with the nodes as they will be at the time tried, and cuts its last
/// batch short at the next try. Before, it began with the nodes as they are.
constexpr SlurmVersion looks_within_try_since = {.year = 24, .month = 11};
/// The start expected is then the last end on the nodes chosen, and not the last in the batch.
constexpr SlurmVersion waits_for_own_nodes_since = {.year = 25, .month = 5};

}  // namespace

Backfill::Backfill(const PassContext& context)
    : context_(context),
      walk_(context.waiting),
      outlook_(context.machine.allocations()),
      chooser_(context.machine),
      counts_(context.policy, context.machine.cluster().partitions.size()),
      chosen_(context.machine.cluster().nodes.size()) {}

Time Backfill::rounded(Time time) const {
  return time - (time % std::max<Seconds>(context_.policy.bf_resolution_s, 1));
}

void Backfill::run(Time now, Extent extent) {
  begin_cycle(now, extent);
  const auto is_worth_more = [&] { return extent == Extent::whole_plan || any_may_start(); };
  if (!is_worth_more()) return;
  walk_.begin_by_partition(QueueIterator::Strays::left_out);
  while (!walk_.done() && !is_over() && is_worth_more()) {
    if (walk_.here().entry().is_gone || consider(walk_.here())) {
      walk_.next();
    } else {
      walk_.skip_lane();
    }
  }
}

void Backfill::begin_cycle(Time now, Extent extent) {
  ++cycle_;
  now_ = now;
  extent_ = extent;
  tested_ = 0;
  started_ = 0;
  plan_is_full_ = false;
  knows_readiness_ = false;
  promises_.clear();
  planned_het_jobs_.clear();
  counts_.clear();
  booked_jobs_.assign(context_.machine.cluster().partitions.size(), 0);
  plan_.reset(rounded(now), std::max(rounded(now + context_.policy.bf_window_s), now + 1),
              context_.machine.available());
  hopefuls_.clear();
  last_hopeful_holds_ = false;
  if (extent == Extent::whole_plan) return;
  for (PendingLine* line : context_.waiting.lines()) {
    for (Lane& lane : line->lanes) {
      lane.is_passed = false;
      if (lane.shape().cpus <= context_.machine.allocations().free_cpus() ||
          may_preempt(*line, lane)) {
        hopefuls_.push_back({line, &lane});
      }
    }
  }
}

bool Backfill::is_over() const {
  const SchedulerPolicy& policy = context_.policy;
  return plan_is_full_ || (policy.bf_max_job_test > 0 && tested_ >= policy.bf_max_job_test) ||
         (policy.bf_max_job_start > 0 && started_ >= policy.bf_max_job_start);
}

bool Backfill::any_may_start() {
  // Starts and promises only ever take room away, so a lane that fails once is out for good.
  for (; !hopefuls_.empty(); hopefuls_.pop_back(), last_hopeful_holds_ = false) {
    const Hopeful& hopeful = hopefuls_.back();
    if (hopeful.lane->is_passed) continue;
    if (last_hopeful_holds_ || may_start(hopeful)) return last_hopeful_holds_ = true;
  }
  return false;
}

bool Backfill::may_start(const Hopeful& hopeful) {
  const PartitionRequest& option = *hopeful.lane->option;
  const Seconds limit_s = hopeful.line->shortest_s;
  if (hopeful.lane->is_capped()) return false;
  if (may_preempt(*hopeful.line, *hopeful.lane)) return true;
  if (resume_at(option, limit_s) > now_ ||
      counts_.is_full(*hopeful.line->key.owner, option.partition))
    return false;
  context_.machine.find_room(option.shape, hopeful.lane->tenant(), now_, planned_end(now_, limit_s),
                             room_);
  room_.nodes &= context_.machine.allocations().with_room();
  plan_.keep_unbooked(now_, planned_end(now_, limit_s) + 1, room_.nodes);
  return outlook_.fits_now(option.shape, room_);
}

bool Backfill::consider(const Cursor& cursor) {
  const PendingLine& line = *cursor.line;
  const PartitionRequest& option = *cursor.lane->option;
  const PendingEntry& entry = cursor.entry();
  if (cursor.lane->is_capped() || !counts_.admit(*line.key.owner, option.partition)) return false;

  if (!std::exchange(knows_readiness_, true))
    readiness_.reset(context_.machine.allocations(), now_, plan_.window_end());
  if (line.key.het_job != 0) {
    plan_together(cursor);
    return false;
  }
  if (may_preempt(line, *cursor.lane) && preempts_now(cursor)) return true;
  const std::int32_t most_booked = context_.policy.bf_job_part_count_reserve;
  const bool now_only = !may_reserve(context_.policy, cursor, now_) ||
                        (context_.policy.bf_one_resv_per_job && entry.booked_in_cycle == cycle_) ||
                        (most_booked > 0 && booked_jobs_[option.partition] >= most_booked) ||
                        std::ranges::any_of(cursor.lane->caps, &Cap::is_reached);
  const std::int32_t tested_before = tested_;
  const Outcome outcome = plan(cursor, resume_at(option, entry.limit_s), now_only);
  if (line.key.array != 0 && outcome != Outcome::started) {
    // The waiting tasks of an array are one record: the first without a plan ends its turn.
    return outcome == Outcome::booked &&
           (cursor.position < line.first + most_tasks_booked - 1 ||
            line.entries[cursor.position + 1 - most_tasks_booked].is_gone);
  }
  // Those behind it would fare no better, and would leave no trace in any count.
  const bool speaks_for_lane = outcome == Outcome::unplanned && !now_only &&
                               entry.limit_s == line.shortest_s && tested_ == tested_before &&
                               !counts_.has_caps();
  return !speaks_for_lane;
}

bool Backfill::may_preempt(const PendingLine& line, const Lane& lane) const {
  return context_.preemption.has_candidates() &&
         context_.preemption.may_preempt(*line.key.owner, *lane.option, now_);
}

bool Backfill::preempts_now(const Cursor& cursor) {
  const PartitionRequest& option = *cursor.lane->option;
  if (!find_unbooked(*cursor.lane, option.shape, now_, cursor.entry().limit_s)) return false;
  if (outlook_.fits_now(option.shape, room_)) return false;
  const Preempted outcome =
      context_.starter.preempt_for(cursor, rule_for(*cursor.lane), room_, true);
  if (!outcome.has_started && outcome.awaited.empty()) return false;
  ++tested_;
  last_hopeful_holds_ = false;
  if (outcome.has_started) {
    ++started_;
  } else {
    try_book(cursor, now_, set_chosen(outcome.awaited));
  }
  return true;
}

bool Backfill::find_unbooked(const Lane& lane, const Shape& shape, Time from, Seconds limit_s,
                             Time* next_try_at) {
  const Machine& machine = context_.machine;
  const Time until = planned_end(from, limit_s);
  machine.find_room(shape, lane.tenant(), from, until, room_);
  if (!lane.caps.empty()) lane.keep_to_counted_nodes(room_.nodes);
  if (next_try_at != nullptr) {
    *next_try_at =
        std::min(plan_.next_release(from, room_.nodes), machine.next_reservation_edge(from));
  }
  // A job may not end at the very second at which a promise begins.
  plan_.keep_unbooked(from, until + 1, room_.nodes);
  return room_.nodes.has_at_least(shape.min_nodes) && room_.nodes.contains_all(shape.required);
}

Backfill::Outcome Backfill::plan(const Cursor& cursor, Time from, bool now_only) {
  const PartitionRequest& option = *cursor.lane->option;
  const Shape& shape = option.with_other_nodes ? *option.with_other_nodes : option.shape;
  const Seconds limit_s = cursor.entry().limit_s;
  const Time last_at = plan_.window_end() - 1;
  const NodeRule rule =
      slurm_node_rule(context_.machine.cluster(), context_.policy, option.partition, shape);
  const NodeRule rule_ahead =
      context_.policy.bf_busy_nodes && rule != NodeRule::one_node ? NodeRule::busy_first : rule;
  bool skips_tries = from > now_;
  bool is_tested = false;
  Outcome outcome = Outcome::unplanned;

  while (from <= (now_only ? now_ : last_at)) {
    Time next_try_at = never;
    if (find_unbooked(*cursor.lane, shape, from, limit_s, &next_try_at)) {
      is_tested = true;
      const Time fit_at = expected_fit_at(shape, from, now_only ? now_ : next_try_at);
      Time start_at = std::max(fit_at, from);
      if (start_at == now_) {
        context_.starter.start(cursor, *cursor.lane, chooser_.choose(rule, shape, outlook_), true);
        ++started_;
        last_hopeful_holds_ = false;
        outcome = Outcome::started;
        break;
      }
      if (fit_at != never) {
        const NodeSet& nodes = chooser_.choose_nodes(rule_ahead, shape, outlook_);
        if (start_at > from && version() >= waits_for_own_nodes_since)
          start_at = std::max({outlook_.last_passed_on(nodes), from, now_ + 1});
        if (try_book(cursor, start_at, nodes)) {
          outcome = Outcome::booked;
          break;
        }
        if (start_at > from) next_try_at = start_at;
      }
    }
    from = now_only ? never : first_useful_try(option.shape, next_try_at, limit_s);
    skips_tries = skips_tries || (!now_only && from != next_try_at);
  }
  if (!now_only && outcome != Outcome::started) {
    note(option, limit_s, outcome == Outcome::booked ? from : never);
  }
  // A job counts against `bf_max_job_test` if at some try enough nodes were not promised. For the
  // tries that were skipped, the first and the last stand in.
  if (is_tested ||
      (skips_tries && (find_unbooked(*cursor.lane, shape, now_, limit_s) ||
                       (!now_only && find_unbooked(*cursor.lane, shape, last_at, limit_s))))) {
    ++tested_;
  }
  return outcome;
}

Time Backfill::first_useful_try(const Shape& shape, Time from, Seconds limit_s) {
  if (from >= plan_.window_end() || context_.machine.next_reservation_edge(from) != never)
    return from;
  // A try looks no further than the next one, and a promise may be up to a resolution short.
  const Seconds length_s = planned_end(0, limit_s) - context_.policy.bf_resolution_s;
  const Time gap_at = plan_.first_gap(from, length_s, shape.nodes, shape.min_nodes, readiness_);
  return gap_at == never ? never : plan_.last_release(from, gap_at, shape.nodes);
}

Time Backfill::expected_fit_at(const Shape& shape, Time from, Time next_try_at) {
  const Time latest = std::min(next_try_at, plan_.window_end() - 1);
  const bool keeps_to_try = version() >= looks_within_try_since;
  // Whether a batch that runs on past `latest` can still give a start before it.
  const bool may_cut_batch =
      (keeps_to_try && latest == next_try_at) || version() >= waits_for_own_nodes_since;
  unbooked_.assign_both(room_.nodes, readiness_.by(latest));
  if (!unbooked_.has_at_least(shape.min_nodes) || !unbooked_.contains_all(shape.required))
    return never;
  if (outlook_.is_narrow(room_) && !context_.machine.allocations().may_fit_by(shape, room_, latest))
    return never;
  outlook_.begin(shape, room_);
  if (keeps_to_try && from > now_) outlook_.advance_to(from - 1);
  if (outlook_.fits()) return now_;
  // Slurm takes the running jobs away in batches that span twice as long each time, and looks for
  // a fit only after a whole batch. The start that it expects is the last end in that batch.
  Time at = outlook_.next_at();
  const Time base_at = at - (at % first_batch_s) + first_batch_s;
  for (Seconds span_s = first_batch_s; at <= latest;) {
    const Time edge = base_at + span_s;
    Time last_end_at = outlook_.advance_to(std::min(edge, latest));
    // A batch ends only at a job on the usable nodes. Past the others it runs on to the next such.
    if (at > edge || outlook_.next_anywhere_at() <= edge) {
      at = outlook_.next_at();
      if (at <= latest) {
        last_end_at = outlook_.advance_to(at);
      } else if (at != never && !may_cut_batch) {
        return never;
      }
    }
    // A job past its limit is still in the way now.
    if (outlook_.fits()) return std::max(last_end_at, now_ + 1);
    at = outlook_.next_at();
    if (at > latest) break;
    const Time next_end_at = outlook_.next_anywhere_at();
    for (span_s *= 2; base_at + span_s < next_end_at;) span_s *= 2;
  }
  return never;
}

const NodeSet& Backfill::set_chosen(std::span<const NodeAllocation> shares) {
  chosen_.clear();
  for (const NodeAllocation& share : shares) chosen_.insert(share.node);
  return chosen_;
}

bool Backfill::try_book(const Cursor& cursor, Time start_at, const NodeSet& nodes) {
  const SchedulerPolicy& policy = context_.policy;
  PendingEntry& entry = cursor.entry();
  const Time from = rounded(start_at);
  const Time until =
      std::max(rounded(planned_end(start_at, entry.limit_s)), from + policy.bf_resolution_s);
  unbooked_ = nodes;
  plan_.keep_unbooked(from, until, unbooked_);
  if (unbooked_ != nodes) return false;

  // `bf_node_space_size`, which is `bf_max_job_test` unless it is set.
  plan_is_full_ = policy.bf_max_job_test > 0 &&
                  plan_.slots_made() >= static_cast<std::size_t>(policy.bf_max_job_test);
  if (plan_is_full_) return true;
  plan_.book(from, until, nodes);
  entry.booked_in_cycle = cycle_;
  ++booked_jobs_[cursor.lane->option->partition];
  if (!hopefuls_.empty() && from <= planned_end(now_, hopefuls_.back().line->shortest_s)) {
    last_hopeful_holds_ = false;
  }
  if (extent_ == Extent::starts_only) return true;
  nodes.for_each([&](NodeIndex node) {
    promises_.push_back({.job = entry.job,
                         .order = entry.order,
                         .priority = cursor.priority(),
                         .node = node,
                         .start_at = start_at});
  });
  return true;
}

Time Backfill::resume_at(const PartitionRequest& option, Seconds limit_s) const {
  Time at = now_;
  if (option.notes_cycle != cycle_) return at;
  for (const SearchNote& known : option.notes) {
    if (known.limit_s <= limit_s) at = std::max(at, known.resume_at);
  }
  return at;
}

void Backfill::note(const PartitionRequest& option, Seconds limit_s, Time resume_at) const {
  if (context_.machine.tenancy().keeps_users_apart()) return;
  if (option.notes_cycle != cycle_) option.notes.clear();
  option.notes_cycle = cycle_;
  if (resume_at <= this->resume_at(option, limit_s)) return;
  std::erase_if(option.notes, [&](const SearchNote& known) {
    return known.limit_s >= limit_s && known.resume_at <= resume_at;
  });
  option.notes.push_back({.limit_s = limit_s, .resume_at = resume_at});
}

}  // namespace sjp::engine
