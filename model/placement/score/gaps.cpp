// Our own rule. What waits longest is wide jobs, and they need gaps that phi cannot see: it
// counts fractions of jobs, and knows nothing of time. So three costs are added to phi's.
#include <cmath>

#include "model/placement/score/score.hpp"

namespace sjp {
namespace {

/// Among nodes that are otherwise alike, the fullest wins.
constexpr double cost_of_a_cpu_left = 0.1;

/// The CPUs of the site's jobs that fitted before and do not after, counting whole jobs only.
SJP_VECTORISED void add_jobs_shut_out(const Scoring& scoring, const FreeColumns& columns,
                                      std::span<double> losses) {
  // Roots keep a shape that is rare today, as wide ones mostly are, from counting for nothing.
  double all_weight = 0;
  for (const ShapeDemand& demand : scoring.load.shapes) all_weight += std::sqrt(demand.weight);
  const double need_cpus = scoring.need.cpus;
  const auto need_mb = static_cast<double>(scoring.need.mem_mb);
  for (const ShapeDemand& demand : scoring.load.shapes) {
    const double worth = std::sqrt(demand.weight) / all_weight * demand.shape.cpus;
    // A hair over, so that a gap of exactly two jobs is not rounded down to one.
    const double jobs_per_cpu = (1 + 1e-12) / demand.shape.cpus;
    const double jobs_per_mb =
        (1 + 1e-12) / std::max(static_cast<double>(demand.shape.mem_mb), 1.0);
    const auto whole_jobs = [=](double cpus, double mem_mb) {
      const double by_cpus = cpus * jobs_per_cpu;
      const double by_memory = mem_mb * jobs_per_mb;
      const double jobs = by_cpus < by_memory ? by_cpus : by_memory;
      return static_cast<std::int32_t>(jobs > 0 ? jobs : 0);
    };
#pragma omp simd
    for (std::size_t row = 0; row < losses.size(); ++row) {
      const double cpus = columns.cpus[row];
      const double mem_mb = columns.mem_mb[row];
      losses[row] +=
          worth * (whole_jobs(cpus, mem_mb) - whole_jobs(cpus - need_cpus, mem_mb - need_mb));
    }
  }
}

/// The rest of the node, for the share of the job's limit in which it alone would keep the node
/// from being empty.
void add_time_alone(const Scoring& scoring, const FreeColumns& columns, std::span<double> losses) {
  const double rest_cpus = columns.capacity.cpus - scoring.need.cpus;
  const Seconds limit_s = std::clamp<Seconds>(scoring.limit_s, 1, 365 * day_s);
  const double cpus_per_s = rest_cpus / static_cast<double>(limit_s);
  for (std::size_t row = 0; row < losses.size(); ++row) {
    const Time busy_until = scoring.room.busy_until[columns.nodes[row]];
    const Seconds alone_s = std::clamp<Seconds>(scoring.now + limit_s - busy_until, 0, limit_s);
    losses[row] += cpus_per_s * static_cast<double>(alone_s) +
                   cost_of_a_cpu_left * (columns.cpus[row] - scoring.need.cpus);
  }
}

}  // namespace

void score_gaps(const Scoring& scoring, const FreeColumns& columns, std::span<double> losses) {
  score_phi(scoring, columns, losses);
  add_jobs_shut_out(scoring, columns, losses);
  add_time_alone(scoring, columns, losses);
}

}  // namespace sjp
