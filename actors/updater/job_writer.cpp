#include "actors/updater/job_writer.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>
#include "model/daemon/conditional_update.hpp"
#include "model/util/format.hpp"

namespace sjp::actors {
namespace {

using std::chrono::minutes;
using std::chrono::seconds;

/// Slurm gives a moved job its age back in the next scheduler run, which it may put off for 3 s.
/// Only a later update makes the priority show it.
constexpr Elapsed touch_delay = seconds(4);
constexpr Elapsed second_touch_delay = seconds(8);

/// A site can edit the guard out of its script at any time, or into it.
constexpr Elapsed guard_live_for = minutes(1);
constexpr Elapsed guard_absent_for = minutes(10);

constexpr Elapsed unconfirmed_retry = seconds(2);
constexpr Elapsed running_unconfirmed_retry = seconds(30);
constexpr std::int32_t max_repairs = 10;
/// A dry run changes nothing, so the policy actors repeat themselves.
constexpr Elapsed rehearsal_holds_for = minutes(10);

/// Without it, a pin that meets a job as it starts resizes it, and an owner can enlarge a loan.
bool needs_guard(const JobChange& change) {
  return change.sets_pin() || change.kind == ChangeKind::flex;
}

}  // namespace

JobWriter::JobWriter(Context& context, JournaledRpc& rpc, Memory& memory, const Links& links)
    : context_(context), rpc_(rpc), memory_(memory), links_(links) {
  if (memory_.in_flight) unconfirmed(*std::exchange(memory_.in_flight, std::nullopt));
}

void JobWriter::add(Proposal proposal, OpenCommand* command) {
  if (command != nullptr) command->unconcluded += proposal.changes.size();
  if (command == nullptr) memory_.queued.withdraw(proposal.from);
  if (!proposal.changes.empty()) memory_.weighs_age = proposal.weighs_age;

  if (const std::size_t waiting = memory_.queued.size() + proposal.changes.size();
      command == nullptr && waiting >= per_minute()) {
    context_.report(
        Health{Part::backlog,
               "at least " + counted(static_cast<std::int64_t>(waiting), "change") +
                   " wait, which general.max_updates_per_minute spreads over a minute or more",
               true});
  }

  const Settings& settings = context_.settings();
  const double fresh_s =
      std::max(settings.cadence.act_interval_s, static_cast<double>(settings.pin.max_age_s));
  const Elapsed fresh_for = std::min(elapsed_of(fresh_s), UpdateQueue::longest_wait);
  for (JobChange& change : proposal.changes) {
    const Elapsed keeps = takes_back(change.kind) ? UpdateQueue::longest_wait : fresh_for;
    const bool drops_age = proposal.weighs_age && change.drops_age();
    memory_.queued.add({.change = std::move(change),
                        .from = proposal.from,
                        .read_at = proposal.read_at,
                        .expires_at = proposal.read_at + keeps,
                        .drops_age = drops_age,
                        .in_any_mode = proposal.in_any_mode,
                        .urgent = command != nullptr && command->command.is_urgent(),
                        .command = command});
  }
}

void JobWriter::step() {
  if (!memory_.unconfirmed_updates.empty() &&
      memory_.unconfirmed_updates.front().due_at <= rpc_.now()) {
    // It leaves the line last, so that a restart in between does not lose it.
    settle(memory_.unconfirmed_updates.front());
    memory_.unconfirmed_updates.pop_front();
  } else if (auto task = memory_.queued.take(rpc_.now(), per_minute())) {
    begin(*task);
  }
}

Elapsed JobWriter::next_at(Elapsed now) const {
  return std::min(
      memory_.queued.next_at(now, per_minute()),
      memory_.unconfirmed_updates.empty() ? forever : memory_.unconfirmed_updates.front().due_at);
}

bool JobWriter::has_unconfirmed() const {
  return !std::ranges::all_of(memory_.unconfirmed_updates, &UnconfirmedUpdate::job_runs);
}

void JobWriter::line_up(UnconfirmedUpdate unconfirmed) {
  const auto place = std::ranges::upper_bound(memory_.unconfirmed_updates, unconfirmed.due_at, {},
                                              &UnconfirmedUpdate::due_at);
  memory_.unconfirmed_updates.insert(place, std::move(unconfirmed));
}

std::size_t JobWriter::per_minute() const {
  return static_cast<std::size_t>(context_.settings().general.max_updates_per_minute);
}

bool JobWriter::is_allowed(const Task& task) const {
  if (task.in_any_mode) return true;
  const RunMode run_mode = rpc_.run_mode();
  return takes_back(task.change.kind) ? run_mode.allows_taking_back() : run_mode.allows_new();
}

GuardState JobWriter::guard_now() const {
  const Elapsed good_for = memory_.guard == GuardState::live ? guard_live_for : guard_absent_for;
  return rpc_.now() - memory_.guard_seen_at < good_for ? memory_.guard : GuardState::untested;
}

bool JobWriter::is_unconfirmed(JobId job) const {
  return std::ranges::any_of(
      memory_.unconfirmed_updates,
      [job](const UnconfirmedUpdate& unconfirmed) { return unconfirmed.change.job == job; });
}

void JobWriter::begin(const Task& task) {
  if (!is_allowed(task)) return task.conclude(Outcome::failed, "the mode changed meanwhile");
  if (rpc_.dry_run()) return forgo(task, Outcome::rehearsed, rehearsal_holds_for);
  const bool is_touch = task.change.kind == ChangeKind::touch;
  // The job's last event must stay the unconfirmed update, for the next start to find.
  if (is_unconfirmed(task.change.job) != task.repairs.has_value()) {
    if (is_touch && task.priority_to_regain) owe_touch(task, std::nullopt);
    return task.conclude(Outcome::refused);
  }
  if (needs_guard(task.change) && guard_now() == GuardState::absent) {
    links_.rechecker({memory_.guard_seen_at + guard_absent_for});
    return task.conclude(Outcome::refused);
  }

  std::optional<Job> job;
  const std::string error = read_job(task.change.job, job);
  if (!error.empty()) {
    // Each of the others would block for as long, only to fail in the same way.
    task.conclude(Outcome::failed, error);
    memory_.queued.abandon(error);
    if (is_touch && task.priority_to_regain) owe_touch(task, std::nullopt);
  } else if (is_touch) {
    if (job) restore_age(task, *job);
  } else if (task.repairs) {
    if (job && still_applies(task.change, *job)) make_repair(task, *job);
  } else if (!job || !still_applies(task.change, *job)) {
    forgo(task, Outcome::refused, Elapsed(0));
  } else if (needs_guard(task.change) && guard_now() != GuardState::live) {
    probe_guard(task, *job);
  } else {
    make_change(task, *job);
  }
}

void JobWriter::make_change(const Task& task, const Job& job) {
  write(task.change, !takes_back(task.change.kind),
        [this, task, priority = job.priority](const Attempt& attempt) {
          const bool applied = attempt.outcome == Outcome::applied;
          memory_.queued.close_job(task.change.job, rpc_.now());
          if (attempt.was_sent) count_failure(task.change, attempt);
          if (applied && task.drops_age) owe_touch(task, priority);
          task.conclude(attempt.outcome, applied ? "" : attempt.error);
        });
}

/// Once is a race with the job's start. A change that keeps failing leaves its job stuck.
void JobWriter::count_failure(const JobChange& change, const Attempt& attempt) {
  constexpr std::size_t most_jobs = 1000;
  constexpr std::int32_t most_failures = 3;
  if (attempt.outcome == Outcome::applied) return (void)memory_.failures.erase(change.job);
  if (memory_.failures.size() > most_jobs) memory_.failures.erase(memory_.failures.begin());
  const std::int32_t count = ++memory_.failures[change.job];
  if (count < most_failures) return;
  context_.report(Health{
      Part::refusals,
      fmt::format("slurmctld has refused to change job {} {} times in a row ({}): {}",
                  to_string(change.job), count, change.why,
                  attempt.error.empty() ? "the guard sees another job than sjpd" : attempt.error),
      true});
}

/// It is journalled as another try at the change that it repairs, whose outcome `settle` records.
void JobWriter::make_repair(const Task& task, const Job& job) {
  // Only calls count: the rate limit or an outage may hold a repair up for long.
  for (UnconfirmedUpdate& unconfirmed : memory_.unconfirmed_updates)
    unconfirmed.repairs += unconfirmed.change.job == task.change.job ? 1 : 0;
  rpc_.record_first(ChangeEvent{.change = *task.repairs},
                    [this, task, priority = job.priority](const std::string&) {
                      const bool applied =
                          call_and_read_back(task.change).outcome == Outcome::applied;
                      memory_.queued.close_job(task.change.job, rpc_.now());
                      if (!applied) return;
                      if (task.drops_age) owe_touch(task, priority);
                      // A person's next change could look like the other half again.
                      for (UnconfirmedUpdate& unconfirmed : memory_.unconfirmed_updates)
                        unconfirmed.due_at = Elapsed(0);
                    });
}

/// Rule `guard`.
void JobWriter::probe_guard(const Task& task, const Job& job) {
  write(touch_of(job, task.change.job, "to see that the guard runs"), true,
        [this, task](const Attempt& attempt) {
          if (guard_now() != GuardState::untested) {
            memory_.queued.put_back(task);
          } else {
            task.conclude(attempt.error.empty() ? Outcome::refused : Outcome::failed,
                          attempt.error);
          }
        });
}

void JobWriter::restore_age(const Task& touch, const Job& job) {
  if (job.state != JobState::pending || job.detail->mark.empty()) return;
  write(touch_of(job, touch.change.job, "to give the job its age priority back"), false,
        [this, touch](const Attempt& attempt) {
          const std::uint32_t priority = attempt.job ? attempt.job->priority : 0;
          if (attempt.outcome != Outcome::refused && priority < touch.priority_to_regain) {
            owe_touch(touch, std::nullopt);
          }
        });
}

void JobWriter::owe_touch(const Task& cause, std::optional<std::uint32_t> priority_to_regain) {
  // A program that exits on the reply would never send the touch. A stop waits for it last of all.
  const bool delays_reply = priority_to_regain && cause.command != nullptr &&
                            (cause.command->command.kind == Command::Kind::cycle ||
                             cause.command->command.kind == Command::Kind::undo);
  memory_.queued.add(
      {.change = {.job = cause.change.job, .kind = ChangeKind::touch},
       .in_any_mode = true,
       .urgent = cause.urgent,
       .command = delays_reply ? cause.command : nullptr,
       .due_at = rpc_.now() + (priority_to_regain ? touch_delay : second_touch_delay),
       .priority_to_regain = priority_to_regain});
}

void JobWriter::settle(UnconfirmedUpdate unconfirmed) {
  const JobChange& change = unconfirmed.change;
  std::optional<Job> job;
  const bool was_read = read_job(change.job, job).empty();
  if (was_read) unconfirmed.job_runs = job && started_half_changed(change, *job);
  if (was_read && !unconfirmed.job_runs) {
    // Reversing is the last resort of a rollback: the mark then tells the truth again.
    const bool finishes = takes_back(change.kind) && unconfirmed.repairs < max_repairs / 2;
    auto repair =
        job && unconfirmed.repairs < max_repairs ? repair_of(change, *job, finishes) : std::nullopt;
    if (!repair) {
      const bool landed = job && has_landed(change, *job);
      rpc_.record(ChangeEvent{.change = change,
                              .outcome = landed ? Outcome::applied : Outcome::failed,
                              .error = "learnt by reading the job back"});
      if (landed && memory_.weighs_age && change.drops_age()) owe_touch({.change = change}, 1);
      return;
    }
    const bool drops_age = memory_.weighs_age && change.drops_age();
    memory_.queued.put_back({.change = *std::move(repair),
                             .drops_age = drops_age,
                             .in_any_mode = true,
                             .urgent = context_.config().stopping,
                             .repairs = change});
  }
  unconfirmed.due_at =
      rpc_.now() + (unconfirmed.job_runs ? running_unconfirmed_retry : unconfirmed_retry);
  line_up(std::move(unconfirmed));
}

void JobWriter::write(const JobChange& change, bool is_new, Continuation continuation) {
  memory_.in_flight = change;
  rpc_.record_first(
      ChangeEvent{.change = change},
      [this, change, is_new, continuation = std::move(continuation)](const auto& lost) {
        // Marks hold all that a rollback needs, so a full disk stops only what is new.
        const Attempt attempt = is_new && !lost.empty()
                                    ? Attempt{.error = "not journalled: " + lost, .was_sent = false}
                                    : call_and_read_back(change);
        memory_.in_flight.reset();
        ChangeEvent event{change, attempt.outcome, attempt.error};
        // The guard may have let through only some of the partitions.
        if (attempt.outcome == Outcome::applied && attempt.job &&
            attempt.job->state == JobState::pending) {
          const Names& has = attempt.job->detail->request.partitions;
          if (!same_set(has, change.after.partitions)) {
            event.change.after.partitions = has;
            event.change.why += "; it now has " + join(has);
          }
        }
        rpc_.record(std::move(event));
        continuation(attempt);
      });
}

JobWriter::Attempt JobWriter::call_and_read_back(const JobChange& change) {
  memory_.queued.note_call(rpc_.now());
  Attempt attempt;
  attempt.error = rpc_.call("update_job", [&](Controller& controller) {
    const bool applied = controller.update_job(change) == UpdateOutcome::applied;
    attempt.outcome = applied ? Outcome::applied : Outcome::refused;
  });
  context_.report(Health{Part::updates, attempt.error, true});
  if (attempt.outcome == Outcome::refused) return attempt;

  const bool was_read = read_job(change.job, attempt.job).empty();
  if (attempt.error.empty()) {
    if (attempt.job) note_guard(change, *attempt.job);
  } else if (!was_read || (attempt.job && (started_half_changed(change, *attempt.job) ||
                                           repair_of(change, *attempt.job, false)))) {
    attempt.outcome = Outcome::unknown;
    // If this is a repair, the update that it repairs is listed already.
    if (change.kind != ChangeKind::touch && !is_unconfirmed(change.job)) {
      memory_.unconfirmed_updates.push_front({.change = change});
    }
  } else if (attempt.job && has_landed(change, *attempt.job)) {
    attempt.outcome = Outcome::applied;
  }
  return attempt;
}

void JobWriter::note_guard(const JobChange& applied, const Job& job) {
  const std::string& comment = job.detail->request.admin_comment;
  // Someone else may have written the comment since.
  if (without_expectation(comment) != without_expectation(applied.after.admin_comment)) return;
  const GuardState seen = guard_was_absent(comment) ? GuardState::absent : GuardState::live;
  if (seen == GuardState::live && memory_.guard == GuardState::absent) links_.rechecker({});
  memory_.guard = seen;
  memory_.guard_seen_at = rpc_.now();
}

void JobWriter::forgo(const Task& task, Outcome outcome, Elapsed closes_job_for) {
  memory_.queued.close_job(task.change.job, rpc_.now() + closes_job_for);
  rpc_.record(ChangeEvent{.change = task.change, .outcome = outcome});
  task.conclude(outcome);
}

std::string JobWriter::read_job(JobId id, std::optional<Job>& job) {
  std::string bar = rpc_.bar_to_writing();
  if (!bar.empty()) return bar;
  return rpc_.call("read_job", [&](Controller& controller) { job = controller.read_job(id); });
}

}  // namespace sjp::actors
