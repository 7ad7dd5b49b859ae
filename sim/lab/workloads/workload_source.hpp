// The jobs that each replica of a run gets.
#pragma once

#include <span>

#include "sim/lab/workloads/synthetic.hpp"

namespace sjp {

/// A request becomes what the job used, times a factor.
struct Refit {
  double factor = 1;
  /// No user knows a job's use beforehand. With this it is the most that any of their jobs with the
  /// same request used, and no request grows.
  bool of_most = false;

  bool operator==(const Refit&) const = default;
};

inline constexpr double margin_over_most = 1.25;

struct WorkloadSource {
  /// Null for a synthetic workload.
  std::shared_ptr<const Trace> recorded;
  WorkloadSpec synthetic;

  /// Multiplies the gaps between submissions.
  double time_scale = 1;
  /// To the run time, and to `MaxRSS`. No request for memory grows.
  std::optional<Refit> limits;
  std::optional<Refit> memory;
  /// If there are any, those two apply to their jobs alone.
  Names only_users;
  /// The stretch to replay, as shares of the jobs in order of submission.
  double from_share = 0;
  double to_share = 1;
  /// For `Trace::period`, on the clock of the jobs as they are.
  Period period;

  bool operator==(const WorkloadSource&) const = default;
};

/// The time limit that `of_most` gives.
[[nodiscard]] Seconds limit_for(Seconds longest_run_s);

/// Replica 0 is the workload as it is. The others of a synthetic one take the next seeds, and
/// those of a recorded one submit each job up to a minute later. A new limit never shuts a job out
/// of one of the `partitions` that its own would have let it into.
[[nodiscard]] std::shared_ptr<const Trace> replica_of(const WorkloadSource& source,
                                                      std::size_t replica,
                                                      std::span<const Partition> partitions = {});

}  // namespace sjp
