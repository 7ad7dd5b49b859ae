#include "model/study/demand_fit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

struct Quantile {
  double share;
  double weight;
};

constexpr std::array<Quantile, 6> quantiles = {
    {{0.10, 0.10}, {0.25, 0.15}, {0.50, 0.25}, {0.75, 0.25}, {0.90, 0.15}, {0.99, 0.10}}};

/// CPU-seconds by whole MB per CPU.
using Work = std::map<double, double>;

bool shows_demand(const TraceJob& job) {
  return job.nodes <= 1 && job.asked.gpus == 0 && job.asked.cpus > 0 && job.asked.mem_mb > 0 &&
         job.run_s > 0;
}

/// The least MB per CPU at or below which `wanted_cpu_s` of the work lies.
double mb_per_cpu_at(const Work& work, double wanted_cpu_s) {
  double below_cpu_s = 0;
  for (const auto& [mb_per_cpu, cpu_s] : work) {
    below_cpu_s += cpu_s;
    if (below_cpu_s >= wanted_cpu_s) return mb_per_cpu;
  }
  return work.rbegin()->first;
}

}  // namespace

DemandFit fit_demand(const Trace& trace, Time since, Time until) {
  DemandFit fit;
  Work work;
  double total_cpu_s = 0;
  for (const TraceJob& job : trace.jobs) {
    if (job.submit_at < since || job.submit_at >= until || !shows_demand(job)) continue;
    const double cpus = job.asked.cpus;
    const double cpu_s = cpus * static_cast<double>(job.run_s);
    work[std::max(1.0, std::round(static_cast<double>(job.asked.mem_mb) / cpus))] += cpu_s;
    total_cpu_s += cpu_s;
    ++fit.jobs;
  }
  if (work.empty()) {
    throw Error("nothing to fit among " + counted(std::ssize(trace.jobs), "job") +
                ": none in the period ran on one node, without GPUs, and stated its memory");
  }
  for (const Quantile& quantile : quantiles) {
    fit.demand.push_back({mb_per_cpu_at(work, quantile.share * total_cpu_s), quantile.weight});
  }
  fit.demand_median = mb_per_cpu_at(work, total_cpu_s / 2);
  fit.cpu_hours = total_cpu_s / hour_s;
  return fit;
}

std::string policy_block(const DemandFit& fit) {
  Names points;
  for (const DemandPoint& point : fit.demand) {
    points.push_back(fmt::format("[{:.0f}, {:.2f}]", point.mb_per_cpu, point.weight));
  }
  return fmt::format(
      "# Fitted to {} without GPUs, of {}.\n[policy]\ndemand = [{}]\ndemand_median = {:.0f}\n",
      counted(fit.jobs, "single-node job"), counted(std::llround(fit.cpu_hours), "CPU-hour"),
      join(points, ", "), fit.demand_median);
}

}  // namespace sjp
