// One replica over time, boiled down to a size that does not grow with the number of jobs.
#pragma once

#include "model/slurm/cluster.hpp"

namespace sjp {

/// A row for each node, or for each few on a large machine, and a column for each step of time.
struct NodeTimeline {
  /// A cell's value when the whole of its nodes is meant.
  static constexpr std::uint8_t full = 63;

  struct Row {
    std::string name;
    /// Of its first node.
    Names partitions;
    Tres capacity;
  };

  std::vector<Row> rows;
  std::size_t columns = 0;
  /// Row by row.
  std::vector<std::uint8_t> allocated_cpus;
  std::vector<std::uint8_t> allocated_mem;
  std::vector<std::uint8_t> stranded_cpus;
};

struct RunDetail {
  /// From the first submission to the last end.
  Time from = 0;
  Time until = 0;
  Time last_submit_at = 0;
  std::int32_t cpus = 0;

  /// Means over equal steps of that time.
  std::vector<double> allocated_cpus;
  std::vector<double> stranded_cpus;
  std::vector<double> waiting_jobs;

  /// Parallel: the share of jobs that started within each wait.
  std::vector<double> waits_s;
  std::vector<double> share_started;

  NodeTimeline timeline;
};

}  // namespace sjp
