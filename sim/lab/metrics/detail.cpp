#include "sim/lab/metrics/detail.hpp"

#include <algorithm>
#include <cmath>

#include "sim/lab/metrics/occupancy.hpp"

namespace sjp {
namespace {

constexpr std::size_t series_steps = 360;
constexpr std::size_t most_rows = 256;
constexpr std::size_t most_columns = 6000;
/// Ten to a power of ten.
constexpr double wait_step = 1.2589254117941673;

/// Averages a quantity over equal steps of a run's time.
class Steps {
 public:
  Steps(const RunDetail& run, std::size_t count)
      : from_(run.from),
        step_s_(static_cast<double>(run.until - run.from) / static_cast<double>(count)),
        count_(count) {}

  void add(Time from, Time until, double amount, std::span<double> means) const {
    if (until <= from_) return;
    const double begin = static_cast<double>(std::max(from, from_) - from_) / step_s_;
    const double end = static_cast<double>(until - from_) / step_s_;
    const std::size_t last = std::min(static_cast<std::size_t>(end), count_ - 1);
    for (auto step = static_cast<std::size_t>(begin); amount != 0 && step <= last; ++step) {
      const auto left = static_cast<double>(step);
      means[step] += amount * (std::min(end, left + 1) - std::max(begin, left));
    }
  }

 private:
  Time from_;
  double step_s_;
  std::size_t count_;
};

void add_series(const Trace& trace, const Schedule& schedule, double mb_per_cpu, RunDetail& run) {
  const Steps steps(run, series_steps);
  run.allocated_cpus = run.stranded_cpus = run.waiting_jobs = std::vector<double>(series_steps);
  walk_occupancy(trace, schedule, mb_per_cpu, [&](const Occupancy& now) {
    steps.add(now.from, now.until, now.allocated.cpus, run.allocated_cpus);
    steps.add(now.from, now.until, now.stranded_cpus, run.stranded_cpus);
    steps.add(now.from, now.until, static_cast<double>(now.waiting_jobs), run.waiting_jobs);
  });
}

void add_waits(const Trace& trace, const Schedule& schedule, RunDetail& run) {
  std::vector<Seconds> waits_s;
  waits_s.reserve(schedule.jobs.size());
  for (const ScheduledJob& job : schedule.jobs) {
    if (is_measured(trace, job.job)) waits_s.push_back(wait_of(trace, job));
  }
  std::ranges::sort(waits_s);
  for (auto started = waits_s.begin(); started != waits_s.end();) {
    const double within_s = run.waits_s.empty() ? 1 : run.waits_s.back() * wait_step;
    started = std::ranges::upper_bound(waits_s, static_cast<Seconds>(within_s));
    run.waits_s.push_back(within_s);
    run.share_started.push_back(static_cast<double>(started - waits_s.begin()) /
                                static_cast<double>(waits_s.size()));
  }
}

std::vector<NodeTimeline::Row> rows_of(const Cluster& cluster, std::size_t nodes_a_row) {
  std::vector<NodeTimeline::Row> rows;
  for (std::size_t first = 0; first < cluster.nodes.size(); first += nodes_a_row) {
    const std::size_t last = std::min(first + nodes_a_row, cluster.nodes.size()) - 1;
    NodeTimeline::Row row{.name = cluster.nodes[first].name};
    if (last > first) row.name += " to " + cluster.nodes[last].name;
    for (std::size_t node = first; node <= last; ++node)
      row.capacity += cluster.nodes[node].capacity;
    for (const Partition& partition : cluster.partitions) {
      if (std::ranges::binary_search(partition.nodes, first))
        row.partitions.push_back(partition.name);
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

std::vector<std::uint8_t> levels_of(const std::vector<double>& shares) {
  std::vector<std::uint8_t> levels(shares.size());
  std::ranges::transform(shares, levels.begin(), [](double share) {
    return static_cast<std::uint8_t>(std::lround(std::clamp(share, 0.0, 1.0) * NodeTimeline::full));
  });
  return levels;
}

NodeTimeline timeline_of(const Schedule& schedule, const RunDetail& run, double mb_per_cpu,
                         std::size_t cells) {
  const std::size_t nodes_a_row = (schedule.cluster->nodes.size() + most_rows - 1) / most_rows;
  NodeTimeline timeline{.rows = rows_of(*schedule.cluster, nodes_a_row)};
  const std::size_t columns =
      std::clamp<std::size_t>(cells / timeline.rows.size(), 1, most_columns);
  const Steps steps(run, columns);
  std::vector<double> cpus(timeline.rows.size() * columns), mem(cpus.size()), stranded(cpus.size());
  walk_nodes(schedule, mb_per_cpu, [&](const NodeOccupancy& node) {
    const std::size_t row = node.node / nodes_a_row;
    const auto add = [&](std::vector<double>& shares, double amount, double whole) {
      if (whole <= 0) return;
      steps.add(node.from, node.until, amount / whole, std::span(shares).subspan(row * columns));
    };
    const Tres& capacity = timeline.rows[row].capacity;
    add(cpus, node.allocated.cpus, capacity.cpus);
    add(stranded, node.stranded_cpus, capacity.cpus);
    add(mem, static_cast<double>(node.allocated.mem_mb), static_cast<double>(capacity.mem_mb));
  });
  timeline.columns = columns;
  timeline.allocated_cpus = levels_of(cpus);
  timeline.allocated_mem = levels_of(mem);
  timeline.stranded_cpus = levels_of(stranded);
  return timeline;
}

}  // namespace

RunDetail detail_of(const Trace& trace, const Schedule& schedule, const MetricOptions& options,
                    std::size_t timeline_cells) {
  RunDetail run{
      .from = trace.jobs.empty() ? 0 : std::max(trace.jobs.front().submit_at, trace.period.since),
      .last_submit_at = trace.jobs.empty() ? 0 : trace.jobs.back().submit_at,
      .cpus = schedule.cluster->capacity().cpus};
  run.until = run.from + 1;
  for (const ScheduledJob& job : schedule.jobs) run.until = std::max(run.until, job.end_at);
  add_series(trace, schedule, options.stranded_mb_per_cpu, run);
  add_waits(trace, schedule, run);
  run.timeline = timeline_of(schedule, run, options.stranded_mb_per_cpu, timeline_cells);
  return run;
}

}  // namespace sjp
