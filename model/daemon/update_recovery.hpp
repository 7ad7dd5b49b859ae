// The updater's decisions: what may be written, and what a call that failed has left behind.
#pragma once

#include "model/daemon/journal_event.hpp"
#include "model/settings/settings.hpp"

namespace sjp {

/// What the administrator allows at present.
struct RunMode {
  Mode mode = Mode::observe;
  bool paused = false;
  bool disabled = false;
  bool stopping = false;

  bool operator==(const RunMode&) const = default;

  /// Pins, moves, widening and lending.
  [[nodiscard]] bool allows_new() const {
    return mode == Mode::enforce && !paused && !disabled && !stopping;
  }
  [[nodiscard]] bool allows_taking_back() const { return mode != Mode::observe; }
};

/// Whether the job is still pending, and as the change expects to find it.
[[nodiscard]] bool still_applies(const JobChange& change, const Job& job);

/// The job's comment written again.
[[nodiscard]] JobChange touch_of(const Job& job, JobId id, std::string why);

/// Whether all of the change is there. Of a job that has started, only the comment can tell.
[[nodiscard]] bool has_landed(const JobChange& change, const Job& job);

/// Whether it runs with the new mark and the old pin, which a requeue would bring back.
[[nodiscard]] bool started_half_changed(const JobChange& change, const Job& job);

/// Slurm writes an update field by field and stops at the first fault, so a call that fails can
/// leave, say, a pin under a mark that calls it released. This finishes such a change or reverses
/// it: the one that `prefers_finishing` says, unless that would set a pin.
[[nodiscard]] std::optional<JobChange> repair_of(const JobChange& change, const Job& job,
                                                 bool prefers_finishing);

/// The caps with our part of `raise` taken back. One that an administrator has edited stays.
[[nodiscard]] CpuCaps lowered_caps(const QosChange& raise, CpuCaps present);

/// The raise that may still be in force, if this is the journal's last word on its QOS.
[[nodiscard]] std::optional<QosChange> open_raise(const QosEvent& last);

}  // namespace sjp
