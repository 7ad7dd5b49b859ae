// One-node jobs with and without GPUs, which may all use any node. Every figure is assumed.
#include <algorithm>
#include <array>

#include "sim/lab/workloads/draws.hpp"
#include "sim/lab/workloads/generators.hpp"

namespace sjp {
namespace {

constexpr std::size_t mix_jobs = 6000;
constexpr double mix_load = 0.65;
/// At the default load, this keeps about seven GPUs in ten busy.
constexpr double gpu_job_share = 0.125;
constexpr Label mix_users = 24;

TraceJob draw_mixed_job(Draws& draws) {
  TraceJob job;
  BasicTres& asked = job.asked;
  if (draws.uniform() < gpu_job_share) {
    asked.gpus = draws.one_of(std::array{1, 1, 1, 1, 2, 2, 4});
    asked.cpus = asked.gpus * draws.one_of(std::array{2, 4, 8, 8, 12});
    asked.mem_mb = asked.gpus * draws.one_of(std::array{16384L, 32768L, 32768L, 65536L});
  } else {
    asked.cpus = draws.one_of(std::array{1, 1, 2, 4, 4, 8, 8, 16, 16, 32});
    asked.mem_mb = asked.cpus * draws.one_of(std::array{1024L, 2048L, 4096L, 4096L, 6144L});
  }
  job.run_s = std::clamp<Seconds>(std::llround(draws.log_normal(8.3, 1.2)), 1, day_s);
  const double padded_s = static_cast<double>(job.run_s) * (1.2 + draws.exponential(2));
  job.limit_s = std::min(divided_up(std::llround(padded_s), hour_s) * hour_s, 2 * day_s);
  job.user = job.account = 1 + static_cast<Label>(draws.below(mix_users));
  return job;
}

}  // namespace

Trace draw_gpu_mix(const WorkloadSpec& spec) {
  Draws draws(spec.seed);
  Trace trace;
  for (Label user = 1; user <= mix_users; ++user)
    trace.labels.push_back("user" + std::to_string(user));
  double cpu_s = 0;
  while (trace.jobs.size() < spec.jobs.value_or(mix_jobs)) {
    const TraceJob& job = trace.jobs.emplace_back(draw_mixed_job(draws));
    cpu_s += static_cast<double>(job.run_s * job.asked.cpus);
  }
  const double busy_cpus =
      spec.load.value_or(mix_load) * machine_of(spec.kind).cluster.capacity().cpus;
  for (TraceJob& job : trace.jobs)
    job.submit_at = std::llround(draws.uniform() * cpu_s / busy_cpus);
  return trace;
}

}  // namespace sjp
