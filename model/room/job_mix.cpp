#include "model/room/job_mix.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "model/slurm/job_size.hpp"

namespace sjp {
namespace {

/// Shapes within a factor of two in CPUs, and of four in MB per CPU, count as one.
constexpr std::size_t cpu_classes = 12;
constexpr std::size_t ratio_classes = 6;
/// A long queue is sampled, so that learning costs the same at any length.
constexpr std::size_t max_sample = 512;

struct Cell {
  std::int64_t nodes = 0;
  std::int64_t cpus = 0;
  std::int64_t mem_mb = 0;
};

std::size_t cell_of(const Tres& shape) {
  const auto log_2 = [](std::int64_t value) {
    return static_cast<std::size_t>(std::bit_width(static_cast<std::uint64_t>(value)));
  };
  const std::size_t ratio = (log_2(shape.mem_mb / shape.cpus / 1024) + 1) / 2;
  return std::min(log_2(shape.cpus - 1), cpu_classes - 1) * ratio_classes +
         std::min(ratio, ratio_classes - 1);
}

}  // namespace

std::vector<ShapeDemand> learn_shapes(const Queue& queue, const Cluster& cluster) {
  std::array<Cell, cpu_classes * ratio_classes> cells{};
  queue.jobs.sample(queue.jobs.size() / max_sample + 1, [&](const Job& job) {
    const Request& request = job.detail->request;
    if (job.state == JobState::ended || request.held || request.gpus > 0) return;
    const std::int32_t nodes = std::max(request.min_nodes, 1);
    Tres shape = least_need(request, cluster);
    shape.cpus = std::max(shape.cpus / nodes, 1);
    if (request.memory && request.memory->per_cpu) shape.mem_mb /= nodes;
    Cell& cell = cells.at(cell_of(shape));
    cell.nodes += nodes;
    cell.cpus += std::int64_t{shape.cpus} * nodes;
    cell.mem_mb += std::min<std::int64_t>(shape.mem_mb, std::int64_t{1} << 30) * nodes;
  });

  std::ranges::stable_sort(cells, std::greater(), &Cell::cpus);
  std::vector<ShapeDemand> shapes;
  double all_cpus = 0;
  for (const Cell& cell : cells) {
    if (cell.nodes == 0 || shapes.size() == max_shapes) break;
    const auto mean = [&](std::int64_t sum) { return (sum + cell.nodes / 2) / cell.nodes; };
    shapes.push_back(
        {.shape = {.cpus = static_cast<std::int32_t>(mean(cell.cpus)), .mem_mb = mean(cell.mem_mb)},
         .weight = static_cast<double>(cell.cpus)});
    all_cpus += shapes.back().weight;
  }
  for (ShapeDemand& shape : shapes) shape.weight /= all_cpus;
  return shapes;
}

double wide_share(const Queue& queue, const Cluster& cluster) {
  if (cluster.nodes.empty()) return 0;
  const double node_cpus = cluster.capacity().cpus / static_cast<double>(cluster.nodes.size());
  double all_cpus = 0;
  double wide_cpus = 0;
  queue.jobs.sample(queue.jobs.size() / max_sample + 1, [&](const Job& job) {
    if (job.state == JobState::ended) return;
    const Request& request = job.detail->request;
    if (request.held) return;
    const double nodes = std::max(request.min_nodes, 1);
    const double cpus = request.exclusive ? nodes * node_cpus : asked_cpus(request);
    all_cpus += cpus;
    if (2 * cpus > nodes * node_cpus) wide_cpus += cpus;
  });
  return all_cpus > 0 ? std::round(100 * wide_cpus / all_cpus) / 100 : 0;
}

}  // namespace sjp
