#include "tests/live/replay/busy_trace.hpp"

#include <algorithm>
#include <array>

#include "sim/workloads/draws.hpp"

namespace sjp {

Trace busy_trace() {
  enum : std::uint8_t { slim = 1, fat, wide, first_account };
  constexpr std::array widths = {2, 2, 4, 4, 8, 8, 16, 24};
  constexpr std::array<std::int64_t, 8> mb_per_cpu = {1024, 1024, 2048,  4096,
                                                      4096, 5120, 12288, 20480};
  constexpr double mean_gap_s = 40;

  Trace trace{.labels = {"", "slim", "fat", "wide", "g1", "g2", "g3"}, .synthetic = true};
  Draws draws(1);
  for (Time at = 0; at < 6 * hour_s; at += std::llround(draws.exponential(mean_gap_s))) {
    TraceJob job{.id = {static_cast<std::uint32_t>(trace.jobs.size() + 1)},
                 .submit_at = at,
                 .eligible_at = at};
    job.run_s = std::clamp<Seconds>(std::llround(draws.log_normal(6.5, 0.8)), minute_s, hour_s);
    job.limit_s = (job.run_s * static_cast<Seconds>(2 + draws.below(4)) / minute_s + 1) * minute_s;
    const std::int64_t each_mb = draws.one_of(mb_per_cpu);
    job.asked.cpus = draws.one_of(widths);
    job.asked.mem_mb = job.asked.cpus * each_mb;
    const bool goes_wide = draws.uniform() < 0.4;
    job.partition = each_mb > 6000 ? fat : goes_wide ? wide : slim;
    job.account = job.user = first_account + static_cast<Label>(draws.below(3));
    trace.jobs.push_back(job);
  }
  return trace;
}

}  // namespace sjp
