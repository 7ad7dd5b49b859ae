// All that the actors say to each other.
#pragma once

#include "actors/runtime/command.hpp"
#include "actors/runtime/promise.hpp"
#include "model/daemon/poll_schedule.hpp"
#include "model/daemon/ports.hpp"
#include "model/daemon/update_recovery.hpp"
#include "model/edit/manual_edits.hpp"

namespace sjp::actors {

/// An actor's position in the graph's list.
using ActorId = std::uint8_t;

/// The actor's alarm has gone off.
struct Wake {};

/// Graph to every actor.
struct Configure {
  std::shared_ptr<const Settings> settings;
  bool paused = false;
  bool stopping = false;
};

/// Poller to table builder.
struct Polled {
  Snapshot snapshot;
  Elapsed began_at{0};
  /// The queue was read too.
  bool whole = false;
  /// Only in the answer to `ReadNow`.
  std::string error;
};

/// Table builder to poller: it can take another snapshot.
struct Ready {};

/// A snapshot, and all that goes with it.
struct View {
  Snapshot snapshot;
  Table table;
  std::shared_ptr<const Settings> settings;
  std::shared_ptr<const ManualEdits> manual_edits;
  RunMode run_mode;
  Elapsed read_at{0};
  /// The first goes up with any difference but the times; the second with settings and mode.
  std::uint64_t revision = 0;
  std::uint64_t policy_revision = 0;

  [[nodiscard]] Time now() const { return snapshot.nodes_read_at; }
};
using ViewPtr = std::shared_ptr<const View>;

/// A reader to the table builder: send me one view.
struct Subscribe {
  enum class On : std::uint8_t { any_read, change, new_policy };

  ActorId reader = 0;
  /// All but `any_read` wait for a read of the queue.
  On on = On::change;
  Elapsed not_before{0};
  /// From then on, even a view that has not changed.
  Elapsed deadline{0};
};

/// A policy actor to the updater. It replaces what the same actor proposed before.
struct Proposal {
  ActorId from = 0;
  std::vector<JobChange> changes;
  /// When the queue that they were decided on was read.
  Elapsed read_at{0};
  bool weighs_age = false;
  /// Rollbacks that go on even in observe mode.
  bool in_any_mode = false;
  /// In the answer to a command: why it cannot be carried out.
  std::string error;
};

/// Table builder to a reader; or, as a request, command runner to a policy actor.
struct ViewUpdate {
  ViewPtr view;
  std::optional<Command> command;
  Promise<Proposal> promise;
};

/// Lender to updater. The updater lowers the caps again by its own clock, or on `EndPulse`.
struct StartPulse {
  Names qos;
};
struct EndPulse {};

/// Updater to rechecker: until then, the updater would set no pin.
struct Unguarded {
  Elapsed until{0};
};

/// Updater to poller.
struct TimeSpent {
  Elapsed in_calls{0};
};

/// To the journal, which answers a `ticket` other than zero with `Recorded`.
struct Record {
  std::vector<Event> events;
  std::uint64_t ticket = 0;
};
struct Recorded {
  std::uint64_t ticket = 0;
  /// Empty if the events are on the disk.
  std::string error;
};

/// Journal to updater. Nothing if the journal could not be read; it then tries again.
struct Recovered {
  std::optional<Recovery> recovery;
};

// The steps of a command, in their order.

/// Graph to command runner.
struct Order {
  Command command;
  /// The policy actors that are to decide.
  std::vector<ActorId> actors;
  Promise<CommandResult> promise;
  /// Of the rounds that it has had.
  std::int32_t rounds = 0;
  std::int64_t applied = 0;
};

struct Refreshed {
  /// Null for a stop that can have nothing to take back.
  ViewPtr view;
  std::string error;
};
/// Command runner to table builder: a view of a new read, which `actors` will get from me.
struct Refresh {
  bool stops = false;
  std::vector<ActorId> actors;
  Promise<Refreshed> promise;
};

/// Table builder to poller.
struct ReadNow {
  Promise<Polled> promise;
};

/// Command runner to updater.
struct Batch {
  Command command;
  std::vector<Proposal> proposals;
  Promise<CommandResult> promise;
};

/// Command runner to journal, which answers when it has stored all that came before.
struct Flush {
  Promise<Recorded> promise;
};

// The rest is news for the monitor.

struct Timed {
  /// A key of `Status::costs`, and a literal.
  std::string_view call;
  Elapsed took{0};
  bool failed = false;
};

struct Health {
  Part part = Part::controller;
  /// Empty if all is well.
  std::string problem;
  /// For a call that may not be made again soon: unless it recurs, the problem goes by itself.
  bool lapses = false;
};

struct Restarted {
  /// A literal.
  std::string_view actor;
  std::string cause;
};

struct PollingState {
  Elapsed node_interval{0};
  Elapsed queue_interval{0};
  bool backing_off = false;

  bool operator==(const PollingState&) const = default;
};

struct UpdaterState {
  bool standby = false;
  GuardState guard = GuardState::untested;
  std::size_t queued_changes = 0;
  std::vector<QosChange> raised_caps;
};

/// What to add to the counters.
struct Counted {
  Counters more;
};

struct Lent {
  /// Null while lending is off.
  std::shared_ptr<const LoanReport> report;
};

struct News {
  std::variant<Timed, Health, Restarted, PollingState, UpdaterState, Counted, Lent> item;
};

}  // namespace sjp::actors
