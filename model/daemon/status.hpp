// All that the running graph tells of itself. It is published whole and never changed, so that
// `sjpctl`, the metrics and the live view answer without waiting on an actor.
#pragma once

#include <map>

#include "model/daemon/journal_event.hpp"
#include "model/lending/loan_report.hpp"
#include "model/placement/scored_table.hpp"

namespace sjp {

/// Whether `sjp.modify` has been seen to run in the controller (rule `guard`).
enum class GuardState : std::uint8_t { untested, live, absent };

/// One kind of call to the controller, or one step of our own work.
struct CallCost {
  std::int64_t calls = 0;
  std::int64_t failures = 0;
  double total_s = 0;
  double last_s = 0;
  double max_s = 0;
};

/// What can have a problem.
enum class Part : std::uint8_t {
  controller,
  polling,
  table,
  journal,
  logs,
  settings,
  updates,
  refusals,
  backlog,
  guard,
  lending,
  pulse,
  leftovers,
  idle,
};

/// Something that is wrong now. It goes when the same part next succeeds.
struct Problem {
  std::string text;
  Time since = 0;
};

/// The waits of jobs that started, from when they became eligible.
struct WaitHistogram {
  static constexpr std::array<Seconds, 11> bounds_s = {
      10,         minute_s,    5 * minute_s, 15 * minute_s, hour_s,   3 * hour_s,
      6 * hour_s, 12 * hour_s, day_s,        3 * day_s,     7 * day_s};

  /// For each bound, the jobs that waited no longer.
  std::array<std::int64_t, bounds_s.size()> within{};
  std::int64_t jobs = 0;
  Seconds total_s = 0;

  bool operator==(const WaitHistogram&) const = default;
  void add(const JobDetail& started);
  WaitHistogram& operator+=(const WaitHistogram& more);
};

/// Since the start.
struct Counters {
  /// By `placed`, `pinned`, or the reason for a decline.
  std::map<std::string, std::int64_t> placements;
  /// The same, for what observe mode would have done.
  std::map<std::string, std::int64_t> hypothetical_placements;
  /// Without `Outcome::intended`.
  std::map<std::pair<ChangeKind, Outcome>, std::int64_t> changes;
  /// By the partition in which the job started.
  std::map<std::string, WaitHistogram> waits;
  std::int64_t pulses = 0;
  /// Events that the journal could not take.
  std::int64_t events_lost = 0;

  bool operator==(const Counters&) const = default;
};

struct Status {
  /// A new status comes each second, even while the controller hangs.
  Time published_at = 0;
  Time started_at = 0;
  /// As configured. While paused, the table's own settings say `observe`.
  std::shared_ptr<const Settings> settings;

  /// The parts of both are null until the first read has succeeded.
  Snapshot snapshot;
  Table table;
  Sample sample;
  /// As of the last read of the queue.
  std::shared_ptr<const QueueCauses> causes;

  /// As of the lender's last round. Null while lending is off.
  std::shared_ptr<const LoanReport> loans;

  bool paused = false;
  bool disabled = false;
  bool standby = false;
  bool dry_run = false;
  GuardState guard = GuardState::untested;

  /// The intervals in force: longer than configured while polling is `backing_off`.
  double node_poll_interval_s = 0;
  double queue_poll_interval_s = 0;
  bool backing_off = false;
  /// Changes that wait for the rate limit.
  std::int64_t queued_changes = 0;
  /// The caps that a pulse holds raised; `before` is the base.
  std::vector<QosChange> raised_caps;

  Counters counters;
  /// By `read_nodes`, `read_queue`, `read_accounting`, `read_job`, `update_job`, `read_caps`,
  /// `set_caps`, `ping` and `build_table`.
  std::map<std::string, CallCost> costs;
  /// By actor. Every actor is listed.
  std::map<std::string, std::int64_t> restarts;
  std::map<Part, Problem> problems;
  /// The last few warnings, oldest first. Each holds a `Notice`.
  std::vector<Event> warnings;
};

[[nodiscard]] std::string_view to_string(GuardState state);
[[nodiscard]] std::string_view to_string(Part part);

}  // namespace sjp
