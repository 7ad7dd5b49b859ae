// One-node jobs of very mixed memory. The tables are fitted to the figures that slurmjobpacker's
// author published for 571,248 jobs; a test checks them against those figures.
// Widths, the tails of the run times, and who submits were not published, and are assumed.
#include <algorithm>
#include <array>

#include "sim/lab/workloads/draws.hpp"
#include "sim/lab/workloads/generators.hpp"

namespace sjp {
namespace {

constexpr Seconds default_span_s = 14 * day_s;
constexpr double default_load = 0.65;
constexpr Label accounts = 12;
constexpr Label users = 60;

struct MemoryClass {
  double share;
  std::array<std::int64_t, 3> mb_per_cpu;
  std::array<std::int32_t, 10> cpus;
};

constexpr std::array<MemoryClass, 8> memory_classes{{
    {0.200, {256, 512, 768}, {1, 1, 1, 2, 2, 4, 8, 8, 24, 48}},
    {0.172, {1024, 1280, 1536}, {1, 1, 1, 2, 2, 4, 8, 8, 24, 48}},
    {0.120, {2048, 2560, 3072}, {1, 1, 1, 2, 2, 4, 8, 8, 24, 48}},
    {0.292, {4096, 4096, 5120}, {1, 1, 1, 2, 4, 4, 8, 12, 16, 48}},
    {0.015, {6144, 6400, 7680}, {4, 8, 16, 16, 24, 32, 32, 48, 64, 96}},
    {0.056, {8192, 8192, 10240}, {4, 8, 16, 16, 24, 32, 32, 48, 64, 96}},
    {0.014, {12288, 16384, 20480}, {1, 2, 4, 8, 8, 16, 16, 24, 32, 48}},
    {0.131, {25600, 32768, 51200}, {1, 1, 1, 1, 2, 2, 2, 2, 8, 24}},
}};

struct Quantile {
  double share_below;
  double run_s;
};

constexpr std::array<Quantile, 9> run_times{{{0, 2},
                                             {0.25, 25},
                                             {0.50, 160},
                                             {0.56, 300},
                                             {0.75, 1800},
                                             {0.90, 3 * hour_s},
                                             {0.97, 14 * hour_s},
                                             {0.995, 2 * day_s},
                                             {1, 5 * day_s}}};

/// People ask for round limits, and seldom for less than they are used to.
constexpr std::array round_limits_s{30 * minute_s, hour_s,      2 * hour_s, 4 * hour_s,
                                    8 * hour_s,    12 * hour_s, day_s,      2 * day_s,
                                    3 * day_s,     5 * day_s,   7 * day_s,  14 * day_s};
constexpr std::array habit_limits_s{30 * minute_s, hour_s,      hour_s, 2 * hour_s,
                                    4 * hour_s,    12 * hour_s, day_s};

/// Jobs alike in all but run time, which one user submits a second apart.
struct Batch {
  TraceJob job;
  double typical_run_s = 0;
  std::size_t count = 1;
};

double draw_run_s(Draws& draws) {
  const double share = draws.uniform();
  const auto* above = std::ranges::upper_bound(run_times, share, {}, &Quantile::share_below);
  const auto* below = above - 1;
  const double part = (share - below->share_below) / (above->share_below - below->share_below);
  return below->run_s * std::pow(above->run_s / below->run_s, part);
}

std::size_t draw_count(Draws& draws) {
  const double kind = draws.uniform();
  if (kind < 0.0115) return 50 + static_cast<std::size_t>(draws.exponential(50));
  return kind < 0.15 ? 2 + draws.below(11) : 1;
}

Batch draw_batch(Draws& draws) {
  Batch batch{.typical_run_s = draw_run_s(draws), .count = draw_count(draws)};
  const MemoryClass& memory = draws.by_share(memory_classes);
  TraceJob& job = batch.job;
  job.asked.cpus = draws.one_of(memory.cpus);
  // Long series are of narrow jobs: a hundred wide ones would be days of the whole machine.
  if (batch.count >= 50) job.asked.cpus = std::min(job.asked.cpus, 4);
  job.asked.mem_mb = job.asked.cpus * draws.one_of(memory.mb_per_cpu);

  const double padded_s = batch.typical_run_s * (1.2 + draws.exponential(2.9));
  const Seconds wanted_s = std::clamp<Seconds>(std::llround(padded_s), draws.one_of(habit_limits_s),
                                               round_limits_s.back());
  job.limit_s = *std::ranges::lower_bound(round_limits_s, wanted_s);

  // Squaring makes a few users submit most.
  const double rank = draws.uniform();
  const auto user = static_cast<Label>(rank * rank * users);
  job.account = 1 + user % accounts;
  job.user = 1 + accounts + user;
  return batch;
}

Names owner_labels() {
  Names labels = {""};
  const auto add = [&labels](const std::string& stem, Label count) {
    for (Label n = 1; n <= count; ++n) {
      labels.push_back(stem + (n < 10 ? "0" : "") + std::to_string(n));
    }
  };
  add("group", accounts);
  add("user", users);
  return labels;
}

}  // namespace

Trace draw_slim_fat(const WorkloadSpec& spec) {
  const double busy_cpus =
      spec.load.value_or(default_load) * machine_of(spec.kind).cluster.capacity().cpus;
  Draws draws(spec.seed);
  Trace trace{.labels = owner_labels()};
  double cpu_s = 0;
  const auto enough = [&] {
    return spec.jobs ? trace.jobs.size() >= *spec.jobs : cpu_s >= busy_cpus * default_span_s;
  };
  while (!enough()) {
    Batch batch = draw_batch(draws);
    for (std::size_t n = 0; n < batch.count && !enough(); ++n) {
      const double run_s = batch.typical_run_s * draws.log_normal(0, 0.2);
      batch.job.run_s = std::clamp<Seconds>(std::llround(run_s), 1, batch.job.limit_s);
      batch.job.submit_at = static_cast<Time>(n);
      if (spec.kind == WorkloadKind::slim_fat_arrays && batch.count > 1)
        batch.job.id.task = static_cast<std::uint32_t>(n);
      cpu_s += static_cast<double>(batch.job.run_s * batch.job.asked.cpus);
      trace.jobs.push_back(batch.job);
    }
  }
  // Only now is it known how long a span gives the load asked for.
  Time batch_at = 0;
  for (TraceJob& job : trace.jobs) {
    if (job.submit_at == 0) batch_at = std::llround(draws.uniform() * cpu_s / busy_cpus);
    job.submit_at = batch_at + (job.id.task == JobId::no_task ? job.submit_at : 0);
  }
  return trace;
}

}  // namespace sjp
