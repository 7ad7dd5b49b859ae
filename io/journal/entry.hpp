// Events as people and scripts read them, in the journal and in the logs alike.
#pragma once

#include "model/daemon/journal_event.hpp"

namespace sjp {

struct Entry {
  Time at = 0;
  /// `placement`, `observation`, a `ChangeKind`, `raise_caps`, `lower_caps` or `notice`.
  std::string kind;
  /// Of a placement or an observation: `placed`, `pinned` or `declined`. Of a notice: `info` or
  /// `warning`. Otherwise an `Outcome`.
  std::string outcome;
  std::optional<JobId> job;
  /// A sentence without its job, safe for a terminal.
  std::string text;
  /// The event's own fields, as a JSON object.
  std::string detail;
};

/// Nothing for a job's stages and for samples, which have tables of their own.
[[nodiscard]] std::optional<Entry> entry_of(const Event& event);

/// Lines of the two logs, without their ends.
[[nodiscard]] std::string json_log_line(const Entry& entry);
[[nodiscard]] std::string text_log_line(const Entry& entry);

/// These undo `entry_of` for the events that a start must know of.
[[nodiscard]] JobChange job_change_of(const Entry& entry);
[[nodiscard]] QosEvent qos_event_of(const Entry& entry);

/// `2025-03-01 14:05:09`, in local time as Slurm's own commands give it.
[[nodiscard]] std::string local_time_text(Time time);

}  // namespace sjp
