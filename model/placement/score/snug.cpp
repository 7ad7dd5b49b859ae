// Snug: the CPUs that the job strands by taking their memory. Between nodes alike in that, the
// fullest, so that wide gaps stay whole.
#include "model/placement/score/stranding.hpp"

namespace sjp {

void score_snug(const Scoring& scoring, const FreeColumns& columns, std::span<double> losses) {
  constexpr double loss_per_cpu_left = 0.01;
  add_stranding(scoring.need, columns, scoring.policy.demand_median, loss_per_cpu_left, losses);
}

}  // namespace sjp
