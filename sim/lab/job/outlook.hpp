// What lies ahead of a pending job, by runs of its queue.
#pragma once

#include "model/answer/job_answer.hpp"
#include "sim/lab/forecast/guess.hpp"

namespace sjp {

struct Outlook {
  /// With the usual run times, and the run that has them.
  const QueueState& state;
  const std::vector<ForwardStart>& usual;
  /// A position among the pending jobs.
  std::uint32_t job = 0;
  /// Of such a position.
  std::function<OtherJob(std::uint32_t)> other_job;
};

inline constexpr std::size_t most_jobs_ahead_named = 5;

/// Those of all its partitions.
[[nodiscard]] NodeSet nodes_wanted_by(const engine::SizedRequest& demand, const Cluster& cluster);
[[nodiscard]] bool wants_any_of(const engine::SizedRequest& demand, const NodeSet& nodes);

/// Adds the jobs ahead and the room that is kept, or the outage that leaves the job no start.
/// Returns the positions of the jobs ahead.
std::vector<std::uint32_t> add_outlook(JobAnswer& answer, const Outlook& outlook,
                                       const Cluster& cluster);

/// Adds the changes that start the job sooner. The answer has its forecast.
void add_sooner(JobAnswer& answer, const Outlook& outlook, const Request& request, ForwardRun& runs,
                const RunHistory& history, Effort& effort);

}  // namespace sjp
