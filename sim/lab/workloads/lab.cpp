// Whole-node jobs with padded limits, drawn as slurm-scheduler-lab describes its workload.
#include <algorithm>
#include <array>

#include "sim/lab/workloads/draws.hpp"
#include "sim/lab/workloads/generators.hpp"

namespace sjp {
namespace {

struct Owner {
  Label label;
  double share;
};

constexpr std::array<Owner, 3> owners{{{1, 0.50}, {2, 0.35}, {3, 0.15}}};
constexpr std::array<Label, 5> qos_labels{4, 4, 4, 5, 6};
constexpr std::array widths{1, 1, 1, 1, 2, 2, 4, 8, 16};
constexpr std::size_t default_jobs = 400;
constexpr double mean_gap_s = 90;
constexpr double gpu_share = 0.3;

TraceJob draw_job(Draws& draws, const Tres& node) {
  TraceJob job;
  job.run_s = std::clamp<Seconds>(std::llround(draws.log_normal(6.5, 1.4)), 1, 8 * hour_s);
  const double padding = std::max(1.05, draws.normal(3, 1));
  job.limit_s = static_cast<Seconds>(std::ceil(static_cast<double>(job.run_s) * padding));
  job.nodes = draws.one_of(widths);
  job.asked.cpus = job.nodes * node.cpus;
  job.asked.gpus = draws.uniform() < gpu_share ? job.nodes * node.gpus : 0;
  job.user = job.account = draws.by_share(owners).label;
  job.qos = draws.one_of(qos_labels);
  return job;
}

}  // namespace

Trace draw_lab(const WorkloadSpec& spec) {
  const Cluster cluster = machine_of(spec.kind).cluster;
  Draws draws(spec.seed);
  Trace trace{.labels = {"", "physics", "biology", "chemistry", "low", "mid", "high"}};
  const std::size_t count = spec.jobs.value_or(default_jobs);
  double cpu_s = 0;
  while (trace.jobs.size() < count) {
    const TraceJob& job = trace.jobs.emplace_back(draw_job(draws, cluster.nodes.front().capacity));
    cpu_s += static_cast<double>(job.run_s * job.asked.cpus);
  }
  const double gap_s =
      spec.load ? cpu_s / (*spec.load * cluster.capacity().cpus) / static_cast<double>(count)
                : mean_gap_s;
  double clock_s = 0;
  for (TraceJob& job : trace.jobs) {
    clock_s += draws.exponential(gap_s);
    job.submit_at = std::llround(clock_s);
  }
  return trace;
}

}  // namespace sjp
