// Sparing: the CPUs that the job strands by taking their memory, and a price on the gap that it
// breaks into. A gap is worth as much as the site's jobs need wide ones.
#include <cmath>

#include "model/placement/score/stranding.hpp"
#include "model/slurm/job_size.hpp"

namespace sjp {

void score_sparing(const Scoring& scoring, const FreeColumns& columns, std::span<double> losses) {
  // Wide jobs that are rare or absent now may well come while this one runs.
  constexpr double least_share = 0.1;
  const double loss_per_cpu_left = std::sqrt(std::max(scoring.load.wide_share, least_share));
  // An empty node strands nothing, or thin jobs would be drawn to one that has little memory.
  const double fed_mb = std::clamp(mb_per_cpu(columns.capacity), 1.0, scoring.policy.demand_median);
  add_stranding(scoring.need, columns, fed_mb, loss_per_cpu_left, losses);
}

}  // namespace sjp
