// The decisions about jobs that are already queued. Each is a function of a snapshot and the
// table built from it, and none minds the mode: that is the updater's to apply.
#pragma once

#include <set>

#include "model/pending/job_change.hpp"
#include "model/placement/placement_table.hpp"

namespace sjp {

/// Rule `people-win` for jobs that the site's rule placed, whose marks cannot show that a person
/// changed them. Every queue should pass through `see`.
class ManualEdits {
 public:
  void see(const std::shared_ptr<const Queue>& queue);
  [[nodiscard]] bool holds(JobId id) const { return changed_.contains(id); }

 private:
  std::shared_ptr<const Queue> last_;
  std::set<JobId> changed_;
};

/// Rules `pin-expiry`, `wait-pins` and `settling`: pins that have not started, or whose job was
/// requeued or is capped.
[[nodiscard]] ChangeSet release_pins(const Snapshot& snapshot, const Table& table, Time now);

/// Rule `recheck`. `may_pin` is false until the guard has been seen to work (rule `guard`).
/// The changes come by falling priority, at most `max_changes` of them.
[[nodiscard]] ChangeSet recheck(const Snapshot& snapshot, const Table& table,
                                const ManualEdits& manual_edits, bool may_pin,
                                std::size_t max_changes, Time now);

/// Rules `plan-starts` and `unmanaged-jobs`: what the table's queue plan asks for, if it has one.
[[nodiscard]] ChangeSet steer(const Table& table, const ManualEdits& manual_edits,
                              std::size_t max_changes, Time now);

/// Rule `starvation`, and the end of a wait pin under rule `wait-pins`.
[[nodiscard]] ChangeSet widen_starved(const Snapshot& snapshot, const Table& table, Time now);

enum class UndoScope : std::uint8_t {
  /// Pins and flex moves: what a clean stop takes back (rule `rollback`).
  pins_and_limits,
  /// Those, and the daemon's moves and widenings. Such jobs are then left alone.
  everything,
};

/// From the marks alone. Nothing if the job is not pending or has nothing to take back.
[[nodiscard]] std::optional<JobChange> undo_job(const Job& job, UndoScope scope, Time now);

/// What the user submitted, as far as the job and its mark tell: the request for `place` in
/// observe mode and for `sjpctl explain`.
[[nodiscard]] Request as_submitted(const Job& job, const Site& site);

/// The node of our pin, if the job is pending and still has it.
[[nodiscard]] std::optional<std::string_view> our_pin(const Job& job);

/// Whether that pin is to a holding node (rule `gathering`).
[[nodiscard]] bool is_gathered(const Job& job);

}  // namespace sjp
