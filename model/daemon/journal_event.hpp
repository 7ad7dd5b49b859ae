// What the journal records.
#pragma once

#include <variant>

#include "model/daemon/queue_causes.hpp"
#include "model/edit/job_change.hpp"

namespace sjp {

/// A job reached a stage. One that passes several between two reads gives an event for each, and
/// a restart of the daemon may repeat one, so a store should keep one row for each
/// (`job`, `detail->submit_at`).
struct JobEvent {
  enum class Stage : std::uint8_t { submitted, started, ended };

  Stage stage = Stage::submitted;
  JobId job;
  /// For `ended`, `end_at` is set, and `start_at` is zero if the job never ran.
  std::shared_ptr<const JobDetail> detail;
  /// Over all its nodes: what it holds or held, or else what it asks for.
  Tres size;
  /// Empty until it starts.
  Names nodes;
};

/// What the hook did with a new job, as its mark tells; or what it would have done.
struct PlacementEvent {
  JobId job;
  std::uint32_t uid = 0;
  /// Observe mode: nothing was done.
  bool hypothetical = false;
  /// The reason for a decline, or empty.
  std::string declined;
  Names partitions;
  std::string pin;
  Mark mark;
  /// Of a hypothetical placement: where the job really went, and what decided.
  Names actual_partitions;
  Names steps;
};

/// Every write is journalled as `intended` before the call, and again with what came of it.
enum class Outcome : std::uint8_t {
  intended,
  applied,
  /// The job had started, ended or been changed; or an administrator had edited the QOS.
  refused,
  /// The call failed, and reading back showed nothing written.
  failed,
  /// The call failed, and reading back failed too or showed a part of it. Another event follows.
  unknown,
  /// `--dry-run`: no call was made.
  rehearsed,
};

struct ChangeEvent {
  JobChange change;
  Outcome outcome = Outcome::intended;
  std::string error;
};

/// The start of a pulse, whose `change.before` is the base, or its end, whose `change.after` is.
struct QosEvent {
  QosChange change;
  bool raises = false;
  Outcome outcome = Outcome::intended;
  std::string error;
};

/// The managed nodes at one moment. The journal gets one each `period_s`.
struct Sample {
  static constexpr Seconds period_s = minute_s;

  Tres capacity;
  Tres allocated;
  /// On nodes that can take jobs.
  std::int32_t free_cpus = 0;
  /// Rule `usable-space`'s phi, and the free CPUs that lack `demand_median` MB each.
  double usable_cpus = 0;
  double stranded_cpus = 0;
  std::int32_t running_jobs = 0;
  /// Pending for want of room, not held by a limit, a dependency or a person.
  std::int32_t waiting_jobs = 0;
  std::int32_t pinned_jobs = 0;
  /// Of the whole cluster. Only the journal's samples have them.
  std::shared_ptr<const CauseCounts> causes;
};

/// A line for the administrator: an outage and its end, slowed polling, a restarted actor.
struct Notice {
  bool is_warning = false;
  std::string text;
};

struct Event {
  Time at = 0;
  std::variant<JobEvent, PlacementEvent, ChangeEvent, QosEvent, Sample, Notice> what;
};

[[nodiscard]] std::string_view to_string(JobEvent::Stage stage);
[[nodiscard]] std::string_view to_string(Outcome outcome);

}  // namespace sjp
