#include "model/placement/score/stranding.hpp"

namespace sjp {

SJP_VECTORISED void add_stranding(const Tres& need, const FreeColumns& columns, double mb_per_cpu,
                                  double loss_per_cpu_left, std::span<double> losses) {
  const double need_cpus = need.cpus;
  const auto need_mb = static_cast<double>(need.mem_mb);
  const double cpus_per_mb = 1 / mb_per_cpu;
  const auto stranded = [=](double cpus, double mem_mb) {
    const double unfed = cpus - mem_mb * cpus_per_mb;
    return unfed > 0 ? unfed : 0;
  };
#pragma omp simd
  for (std::size_t row = 0; row < losses.size(); ++row) {
    const double left_cpus = columns.cpus[row] - need_cpus;
    losses[row] += stranded(left_cpus, columns.mem_mb[row] - need_mb) -
                   stranded(columns.cpus[row], columns.mem_mb[row]) + loss_per_cpu_left * left_cpus;
  }
}

}  // namespace sjp
