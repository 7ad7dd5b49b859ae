#include "sim/replay/overtaking.hpp"

namespace sjp::engine {
namespace {

/// Jobs that start within this time of each other are in no order.
constexpr Seconds same_turn_s = 5 * minute_s;

auto likeness_of(const TraceJob& job) {
  return std::tuple(job.user, job.account, job.partition, job.qos, job.constraint, job.reservation,
                    job.other_tres, job.asked.cpus, job.asked.gpus, job.asked.mem_mb, job.nodes,
                    job.limit_s);
}

}  // namespace

std::vector<Time> overtaken_at(const Trace& trace) {
  const std::vector<TraceJob>& jobs = trace.jobs;
  std::vector<std::uint32_t> order;
  for (std::uint32_t at = 0; at < jobs.size(); ++at) {
    if (jobs[at].recorded_start_at != never) order.push_back(at);
  }
  std::ranges::sort(order, {}, [&](std::uint32_t at) {
    return std::pair(likeness_of(jobs[at]), jobs[at].recorded_start_at);
  });
  std::vector<Time> all(jobs.size(), never);
  Time last_eligible_at = -never;
  for (std::size_t at = 0, earlier = 0; at < order.size(); ++at) {
    const TraceJob& job = jobs[order[at]];
    if (at > 0 && likeness_of(job) != likeness_of(jobs[order[at - 1]]))
      std::tie(earlier, last_eligible_at) = std::pair(at, -never);
    for (; jobs[order[earlier]].recorded_start_at + same_turn_s < job.recorded_start_at; ++earlier)
      last_eligible_at = std::max(last_eligible_at, jobs[order[earlier]].eligible_at);
    if (last_eligible_at > job.eligible_at) all[order[at]] = last_eligible_at + 1;
  }
  return all;
}

}  // namespace sjp::engine
