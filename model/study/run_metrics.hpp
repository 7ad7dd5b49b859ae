// The figures of one simulated run. docs/internals/replays.md defines them.
#pragma once

#include <array>

#include "model/slurm/cluster.hpp"
#include "model/study/coverage.hpp"
#include "model/study/why.hpp"

namespace sjp {

/// All are reals, counts too, since those of several replicas are averaged.
struct Metrics {
  double jobs = 0;
  double unschedulable = 0;
  double makespan_s = 0;
  double mean_wait_s = 0;
  double median_wait_s = 0;
  double p95_wait_s = 0;
  double p99_wait_s = 0;
  double max_wait_s = 0;
  double work_weighted_wait_s = 0;
  double bounded_slowdown = 0;
  double cpu_utilization = 0;
  double mem_utilization = 0;
  double gpu_utilization = 0;
  double stranded_cpu_hours = 0;
  double time_limit_accuracy = 0;
  double backfilled_jobs = 0;
  double preemptions = 0;
  double lost_cpu_hours = 0;
  /// The time that utilization is over.
  double period_s = 0;
  double stranded_gpu_hours = 0;
  /// The mean over users of each one's mean.
  double user_mean_wait_s = 0;
};

using Metric = double Metrics::*;

enum class Unit : std::uint8_t { count, seconds, ratio, share };
enum class Better : std::uint8_t { lower, higher, neither };

struct MetricInfo {
  Metric metric;
  /// For programs, and for people.
  std::string_view name;
  std::string_view label;
  Unit unit;
  Better better;
};

inline constexpr std::array<MetricInfo, 21> all_metrics{{
    {&Metrics::jobs, "jobs", "jobs run", Unit::count, Better::neither},
    {&Metrics::unschedulable, "unschedulable", "unschedulable", Unit::count, Better::neither},
    {&Metrics::makespan_s, "makespan_s", "makespan", Unit::seconds, Better::lower},
    {&Metrics::mean_wait_s, "mean_wait_s", "mean wait", Unit::seconds, Better::lower},
    {&Metrics::median_wait_s, "median_wait_s", "median wait", Unit::seconds, Better::lower},
    {&Metrics::p95_wait_s, "p95_wait_s", "p95 wait", Unit::seconds, Better::lower},
    {&Metrics::p99_wait_s, "p99_wait_s", "p99 wait", Unit::seconds, Better::lower},
    {&Metrics::max_wait_s, "max_wait_s", "longest wait", Unit::seconds, Better::lower},
    {&Metrics::work_weighted_wait_s, "work_weighted_wait_s", "work-weighted wait", Unit::seconds,
     Better::lower},
    {&Metrics::bounded_slowdown, "bounded_slowdown", "bounded slowdown", Unit::ratio,
     Better::lower},
    {&Metrics::cpu_utilization, "cpu_utilization", "CPU utilization", Unit::share, Better::higher},
    {&Metrics::mem_utilization, "mem_utilization", "memory utilization", Unit::share,
     Better::higher},
    {&Metrics::gpu_utilization, "gpu_utilization", "GPU utilization", Unit::share, Better::higher},
    {&Metrics::stranded_cpu_hours, "stranded_cpu_hours", "stranded CPU-hours", Unit::count,
     Better::lower},
    {&Metrics::time_limit_accuracy, "time_limit_accuracy", "time-limit accuracy", Unit::share,
     Better::neither},
    {&Metrics::backfilled_jobs, "backfilled_jobs", "jobs backfilled", Unit::count, Better::neither},
    {&Metrics::preemptions, "preemptions", "preemptions", Unit::count, Better::lower},
    {&Metrics::lost_cpu_hours, "lost_cpu_hours", "lost CPU-hours", Unit::count, Better::lower},
    {&Metrics::period_s, "period_s", "period", Unit::seconds, Better::neither},
    {&Metrics::stranded_gpu_hours, "stranded_gpu_hours", "stranded GPU-hours", Unit::count,
     Better::lower},
    {&Metrics::user_mean_wait_s, "user_mean_wait_s", "mean over users", Unit::seconds,
     Better::lower},
}};

[[nodiscard]] constexpr MetricInfo info_of(Metric metric) {
  std::size_t at = 0;
  while (all_metrics.at(at).metric != metric) ++at;
  return all_metrics.at(at);
}

/// Those that a group of jobs has too.
inline constexpr std::array group_metrics{
    info_of(&Metrics::jobs),       info_of(&Metrics::mean_wait_s), info_of(&Metrics::median_wait_s),
    info_of(&Metrics::p95_wait_s), info_of(&Metrics::p99_wait_s),  info_of(&Metrics::max_wait_s)};

/// Such as `12 min`, `83.6%` or `28,481`.
[[nodiscard]] std::string figure_text(double value, Unit unit);

enum class Grouping : std::uint8_t { account, partition, width, mem_per_cpu, user, qos, day };

inline constexpr std::array all_groupings{
    Grouping::account, Grouping::partition, Grouping::width, Grouping::mem_per_cpu,
    Grouping::user,    Grouping::qos,       Grouping::day};

/// Those whose groups have the same jobs in every run.
inline constexpr std::array compared_groupings{Grouping::account, Grouping::width,
                                               Grouping::mem_per_cpu};

/// It is measured only when asked for.
[[nodiscard]] constexpr bool is_further(Grouping grouping) { return grouping >= Grouping::user; }

[[nodiscard]] std::string_view to_string(Grouping grouping);

struct GroupMetrics {
  Grouping grouping = Grouping::account;
  /// Orders the groups of a grouping, and means the same group in every run of an experiment.
  std::uint32_t rank = 0;
  std::string name;
  Metrics metrics;
};

struct UnschedulableJobs {
  std::string reason;
  Names ids;
};

inline constexpr std::size_t stretch_count = 8;

/// All that is kept of one run.
struct Measurement {
  Metrics metrics;
  /// By grouping, then rank. None is empty.
  std::vector<GroupMetrics> groups;
  std::vector<UnschedulableJobs> unschedulable;
  Names warnings;
  Coverage coverage;
  /// The mean, the work-weighted and the longest wait in each of `stretch_count` equal parts of
  /// the time in which jobs came.
  std::vector<Metrics> stretches;
  /// The number and the mean wait of the jobs that are not among `Case::capped`, if there are any
  /// such.
  Metrics uncapped;
  /// Empty unless it was asked for.
  Why why;
};

}  // namespace sjp
