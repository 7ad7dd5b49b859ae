// The jobs that each replica of a run gets.
#pragma once

#include <span>

#include "sim/lab/workloads/synthetic.hpp"

namespace sjp {

struct WorkloadSource {
  /// Null for a synthetic workload.
  std::shared_ptr<const Trace> recorded;
  WorkloadSpec synthetic;

  /// Multiplies the gaps between submissions.
  double time_scale = 1;
  /// Each limit becomes the run time times this.
  std::optional<double> limit_factor;
  /// Each request for memory becomes the job's `MaxRSS` times this, if that is less.
  std::optional<double> memory_factor;
  /// If there are any, those two apply to their jobs alone.
  Names only_users;
  /// The stretch to replay, as shares of the jobs in order of submission.
  double from_share = 0;
  double to_share = 1;
  /// For `Trace::period`, on the clock of the jobs as they are.
  Period period;

  bool operator==(const WorkloadSource&) const = default;
};

/// Replica 0 is the workload as it is. The others of a synthetic one take the next seeds, and
/// those of a recorded one submit each job up to a minute later. A new limit never shuts a job out
/// of one of the `partitions` that its own would have let it into.
[[nodiscard]] std::shared_ptr<const Trace> replica_of(const WorkloadSource& source,
                                                      std::size_t replica,
                                                      std::span<const Partition> partitions = {});

}  // namespace sjp
