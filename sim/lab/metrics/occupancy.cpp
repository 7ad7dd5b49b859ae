#include "sim/lab/metrics/occupancy.hpp"

#include <algorithm>

#include "model/room/usable_cpus.hpp"
#include "sim/lab/metrics/steps.hpp"

namespace sjp {
namespace {

double stranded_on(const Cluster& cluster, const NodeOccupancy& node, double mb_per_cpu) {
  if (!cluster.counts_memory) return 0;
  const Tres& capacity = cluster.nodes[node.node].capacity;
  Tres free = capacity;
  free -= node.allocated;
  return stranded_cpus(free, capacity, mb_per_cpu);
}

std::vector<NodeOccupancy> empty_nodes(const Cluster& cluster) {
  std::vector<NodeOccupancy> nodes(cluster.nodes.size());
  for (NodeIndex node = 0; node < nodes.size(); ++node) nodes[node].node = node;
  return nodes;
}

}  // namespace

void walk_occupancy(const Trace& trace, const Schedule& schedule, double stranded_mb_per_cpu,
                    const std::function<void(const Occupancy&)>& visit) {
  const std::vector<ScheduleStep> steps = steps_of(schedule, &trace);
  std::vector<NodeOccupancy> nodes = empty_nodes(*schedule.cluster);
  Occupancy all{.from = steps.empty() ? 0 : steps.front().at};
  for (const ScheduleStep& step : steps) {
    if (step.at > all.from) {
      all.until = step.at;
      // Adding and taking away reals leaves crumbs.
      if (all.stranded_cpus < 1e-6) all.stranded_cpus = 0;
      visit(all);
      all.from = step.at;
    }
    if (step.kind == ScheduleStep::Kind::becomes_eligible) {
      ++all.waiting_jobs;
      continue;
    }
    if (step.kind == ScheduleStep::Kind::starts) --all.waiting_jobs;
    if (step.kind == ScheduleStep::Kind::is_requeued) ++all.waiting_jobs;
    for (const NodeAllocation& share : schedule.shares_of(run_of(schedule, step))) {
      NodeOccupancy& node = nodes[share.node];
      apply_step(step.kind, share.held, node.allocated);
      apply_step(step.kind, share.held, all.allocated);
      const double stranded = stranded_on(*schedule.cluster, node, stranded_mb_per_cpu);
      all.stranded_cpus += stranded - node.stranded_cpus;
      node.stranded_cpus = stranded;
    }
  }
}

void walk_nodes(const Schedule& schedule, double stranded_mb_per_cpu,
                const std::function<void(const NodeOccupancy&)>& visit) {
  std::vector<NodeOccupancy> nodes = empty_nodes(*schedule.cluster);
  for (const ScheduleStep& step : steps_of(schedule, nullptr)) {
    for (const NodeAllocation& share : schedule.shares_of(run_of(schedule, step))) {
      NodeOccupancy& node = nodes[share.node];
      if (step.at > node.from && node.allocated != Tres{}) {
        node.until = step.at;
        node.stranded_cpus = stranded_on(*schedule.cluster, node, stranded_mb_per_cpu);
        visit(node);
      }
      node.from = step.at;
      apply_step(step.kind, share.held, node.allocated);
    }
  }
}

}  // namespace sjp
