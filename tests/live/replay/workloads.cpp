#include "tests/live/replay/workloads.hpp"

#include <algorithm>
#include <array>

#include "model/util/error.hpp"
#include "sim/lab/workloads/draws.hpp"

namespace sjp {
namespace {

enum : std::uint8_t { slim = 1, fat, wide, first_account };

Trace empty_trace() {
  return {.labels = {"", "slim", "fat", "wide", "g1", "g2", "g3"}, .synthetic = true};
}

TraceJob& add_job(Trace& trace, Time at) {
  const auto number = static_cast<std::uint32_t>(trace.jobs.size() + 1);
  return trace.jobs.emplace_back(TraceJob{.id = {number}, .submit_at = at, .eligible_at = at});
}

Trace busy_trace() {
  constexpr std::array widths = {2, 2, 4, 4, 8, 8, 16, 24};
  constexpr std::array<std::int64_t, 8> mb_per_cpu = {1024, 1024, 2048,  4096,
                                                      4096, 5120, 12288, 20480};
  constexpr double mean_gap_s = 40;

  Trace trace = empty_trace();
  Draws draws(1);
  for (Time at = 0; at < 6 * hour_s; at += std::llround(draws.exponential(mean_gap_s))) {
    TraceJob& job = add_job(trace, at);
    job.run_s = std::clamp<Seconds>(std::llround(draws.log_normal(6.5, 0.8)), minute_s, hour_s);
    job.limit_s = (job.run_s * static_cast<Seconds>(2 + draws.below(4)) / minute_s + 1) * minute_s;
    const std::int64_t each_mb = draws.one_of(mb_per_cpu);
    job.asked.cpus = draws.one_of(widths);
    job.asked.mem_mb = job.asked.cpus * each_mb;
    const bool goes_wide = draws.uniform() < 0.4;
    job.partition = each_mb > 6000 ? fat : goes_wide ? wide : slim;
    job.account = job.user = first_account + static_cast<Label>(draws.below(3));
  }
  return trace;
}

Trace memory_bound_trace() {
  constexpr Seconds gap_s = 30;
  constexpr int jobs_in_a_run = 24;
  Trace trace = empty_trace();
  Draws draws(1);
  const auto add = [&](Time at, const BasicTres& asked, Label partition) {
    TraceJob& job = add_job(trace, at);
    job.run_s = (8 * minute_s) + static_cast<Seconds>(draws.below(12 * minute_s));
    job.limit_s = 2 * hour_s;
    job.asked = asked;
    job.partition = partition;
    job.account = job.user = first_account;
  };
  for (Time at = 0; at < 3 * hour_s; at += gap_s) {
    for (int job = 0; at % (30 * minute_s) == 0 && job < jobs_in_a_run; ++job) {
      add(at, {.cpus = 2, .mem_mb = 102400}, fat);
    }
    const std::int32_t cpus = draws.one_of(std::array{1, 2, 4, 8});
    add(at, {.cpus = cpus, .mem_mb = std::int64_t{1024} * cpus}, slim);
  }
  return trace;
}

}  // namespace

Trace replay_workload(std::string_view name) {
  if (name == "busy") return busy_trace();
  if (name == "memory-bound") return memory_bound_trace();
  throw UsageError("--workload must be busy or memory-bound");
}

}  // namespace sjp
