#include "sim/lab/metrics/groups.hpp"

#include "model/util/time_format.hpp"

namespace sjp {
namespace {

/// A class of jobs has those up to and including its bound.
struct Class {
  std::int64_t most;
  std::string_view name;
};

constexpr std::array<Class, 6> width_classes{{{1, "1 CPU"},
                                              {4, "2-4 CPUs"},
                                              {16, "5-16 CPUs"},
                                              {64, "17-64 CPUs"},
                                              {256, "65-256 CPUs"},
                                              {never, "over 256 CPUs"}}};
constexpr std::array<Class, 7> memory_classes{{{0, "not stated"},
                                               {1024, "up to 1 GB"},
                                               {2048, "1-2 GB"},
                                               {4096, "2-4 GB"},
                                               {8192, "4-8 GB"},
                                               {24576, "8-24 GB"},
                                               {never, "over 24 GB"}}};

std::uint32_t class_of(std::span<const Class> classes, std::int64_t amount, std::int64_t over = 1) {
  std::uint32_t rank = 0;
  while (rank + 1 < classes.size() && amount > classes[rank].most * over) ++rank;
  return rank;
}

}  // namespace

GroupRanks ranks_of(const Trace& trace, const ScheduledJob& ran) {
  const TraceJob& job = trace.at(ran.job);
  return {job.account,
          ran.partition,
          class_of(width_classes, job.asked.cpus),
          class_of(memory_classes, job.asked.mem_mb, job.asked.cpus),
          job.user,
          job.qos,
          static_cast<std::uint32_t>(job.eligible_at / day_s)};
}

std::string group_name(Grouping grouping, std::uint32_t rank, const Trace& trace,
                       const Cluster& cluster) {
  switch (grouping) {
    case Grouping::partition:
      return cluster.partitions.at(rank).name;
    case Grouping::width:
      return std::string(width_classes.at(rank).name);
    case Grouping::mem_per_cpu:
      return std::string(memory_classes.at(rank).name);
    case Grouping::day:
      return day_name(rank, trace);
    default:
      return rank == 0 ? "not stated" : trace.text(rank);
  }
}

std::string day_name(std::int64_t day, const Trace& trace) {
  return trace.has_calendar() ? stamp_text(day * day_s).substr(0, sizeof "2024-03-01" - 1)
                              : "day " + std::to_string(day + 1);
}

}  // namespace sjp
