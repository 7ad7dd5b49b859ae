#include "sim/lab/metrics/stranded_gpus.hpp"

#include <algorithm>
#include <cmath>

#include "model/study/statistics.hpp"
#include "sim/lab/metrics/occupancy.hpp"

namespace sjp {
namespace {

/// The time within the trace's period in which some job waited for GPUs.
class WaitingTime {
 public:
  explicit WaitingTime(std::vector<Period> waits) {
    std::ranges::sort(waits, {}, &Period::since);
    for (const Period& wait : waits) {
      if (stretches_.empty() || wait.since > stretches_.back().until) {
        earlier_s_.push_back(up_to(never));
        stretches_.push_back(wait);
      }
      stretches_.back().until = std::max(stretches_.back().until, wait.until);
    }
  }

  [[nodiscard]] Seconds up_to(Time at) const {
    const auto next = std::ranges::upper_bound(stretches_, at, {}, &Period::since);
    if (next == stretches_.begin()) return 0;
    const auto last = static_cast<std::size_t>(next - stretches_.begin() - 1);
    return earlier_s_[last] + std::min(at, stretches_[last].until) - stretches_[last].since;
  }

 private:
  std::vector<Period> stretches_;
  std::vector<Seconds> earlier_s_;
};

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return quantile(values, 0.5);
}

}  // namespace

double stranded_gpu_hours(const Trace& trace, const Schedule& schedule) {
  std::vector<double> cpus;
  std::vector<double> mem_mb;
  std::vector<Period> waits;
  for (const ScheduledJob& ran : schedule.jobs) {
    const TraceJob& job = trace.jobs[ran.job];
    if (job.asked.gpus == 0) continue;
    cpus.push_back(1.0 * job.asked.cpus / job.asked.gpus);
    mem_mb.push_back(static_cast<double>(job.asked.mem_mb) / job.asked.gpus);
    const Period wait = {std::max(job.eligible_at, trace.period.since),
                         std::min(ran.start_at, trace.period.until)};
    if (wait.since < wait.until) waits.push_back(wait);
  }
  if (waits.empty()) return 0;
  const WaitingTime waiting(std::move(waits));
  const double cpus_each = std::max(median_of(std::move(cpus)), 1.0);
  const double mb_each = schedule.cluster->counts_memory ? median_of(std::move(mem_mb)) : 0;
  const auto unfed = [&](const Tres& free) {
    const double by_memory = mb_each > 0 ? static_cast<double>(free.mem_mb) / mb_each : free.gpus;
    return std::max(free.gpus - std::floor(std::min(free.cpus / cpus_each, by_memory)), 0.0);
  };
  double gpu_s = 0;
  walk_nodes(schedule, 1, [&](const NodeOccupancy& node) {
    const Tres& capacity = schedule.cluster->nodes[node.node].capacity;
    if (capacity.gpus == 0) return;
    // What an empty node cannot feed is no packer's doing.
    gpu_s += std::max(unfed(capacity - node.allocated) - unfed(capacity), 0.0) *
             static_cast<double>(waiting.up_to(node.until) - waiting.up_to(node.from));
  });
  return gpu_s / hour_s;
}

}  // namespace sjp
