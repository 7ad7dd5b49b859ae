// Rule `rollback`, from the marks alone.
#pragma once

#include "model/edit/job_change.hpp"

namespace sjp {

enum class UndoScope : std::uint8_t {
  /// Pins, loans and the loss of its own partitions: what a clean stop takes back (rule
  /// `rollback`).
  pins_and_limits,
  /// Those, and every partition that we added.
  everything,
  /// The same, and such jobs are then left alone.
  everything_for_good,
};

/// From the marks alone. Nothing if the job is not pending or has nothing to take back.
[[nodiscard]] std::optional<JobChange> undo_job(const Job& job, UndoScope scope, Time now);

[[nodiscard]] std::vector<JobChange> undo_all(const Queue& queue, UndoScope scope,
                                              const std::string& why, Time now);

/// `sjpctl release`, of a job that has our pin.
[[nodiscard]] JobChange release_on_request(const Job& job, Time now);

/// The pins and loans that a queue held at one moment, for as long as they last.
class Leftovers {
 public:
  Leftovers() = default;
  Leftovers(const Queue& queue, Time now, std::string why);

  /// The changes that take back those that `queue` still holds. The others are forgotten.
  [[nodiscard]] std::vector<JobChange> undo(const Queue& queue, Time now);

 private:
  /// The mark tells a leftover from a later pin on the same job.
  std::vector<std::pair<JobId, Mark>> jobs_;
  std::string why_;
};

}  // namespace sjp
