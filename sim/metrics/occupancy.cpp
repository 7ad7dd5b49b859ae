#include "sim/metrics/occupancy.hpp"

#include <algorithm>

#include "model/placement/score/usable_cpus.hpp"

namespace sjp {
namespace {

struct Step {
  enum class Kind : std::uint8_t {
    becomes_eligible,
    starts,
    ends,
    is_requeued,
    is_suspended,
    resumes
  };

  Time at = 0;
  /// A position in the schedule's jobs, which go on with the requeued runs.
  std::uint32_t run = 0;
  Kind kind = Kind::starts;
};

const ScheduledJob& run_of(const Schedule& schedule, const Step& step) {
  const std::size_t jobs = schedule.jobs.size();
  return step.run < jobs ? schedule.jobs[step.run] : schedule.requeued[step.run - jobs];
}

/// The order within a second does not matter, since no stretch lies between two such steps.
std::vector<Step> steps_of(const Schedule& schedule, const Trace* trace) {
  std::vector<Step> steps;
  steps.reserve(3 * schedule.jobs.size());
  for (std::uint32_t i = 0; i < schedule.jobs.size(); ++i) {
    const ScheduledJob& job = schedule.jobs[i];
    if (trace != nullptr) {
      steps.push_back({trace->jobs[job.job].eligible_at, i, Step::Kind::becomes_eligible});
    }
    steps.push_back({job.start_at, i, Step::Kind::starts});
    steps.push_back({job.end_at, i, Step::Kind::ends});
  }
  auto run = static_cast<std::uint32_t>(schedule.jobs.size());
  for (const ScheduledJob& job : schedule.requeued) {
    steps.push_back({job.start_at, run, Step::Kind::starts});
    steps.push_back({job.end_at, run++, Step::Kind::is_requeued});
  }
  for (const Suspension& one : schedule.suspensions) {
    steps.push_back({one.from, one.job, Step::Kind::is_suspended});
    steps.push_back(
        {std::min(one.until, schedule.jobs[one.job].end_at), one.job, Step::Kind::resumes});
  }
  // Stable, so that sums of reals are taken in one order on every platform.
  std::ranges::stable_sort(steps, {}, &Step::at);
  return steps;
}

void apply(Step::Kind kind, const Tres& held, Tres& allocated) {
  if (kind == Step::Kind::starts) {
    allocated += held;
  } else if (kind <= Step::Kind::is_requeued) {
    allocated -= held;
  } else {
    allocated.cpus += kind == Step::Kind::resumes ? held.cpus : -held.cpus;
  }
}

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
  const std::vector<Step> steps = steps_of(schedule, &trace);
  std::vector<NodeOccupancy> nodes = empty_nodes(*schedule.cluster);
  Occupancy all{.from = steps.empty() ? 0 : steps.front().at};
  for (const Step& step : steps) {
    if (step.at > all.from) {
      all.until = step.at;
      // Adding and taking away reals leaves crumbs.
      if (all.stranded_cpus < 1e-6) all.stranded_cpus = 0;
      visit(all);
      all.from = step.at;
    }
    if (step.kind == Step::Kind::becomes_eligible) {
      ++all.waiting_jobs;
      continue;
    }
    if (step.kind == Step::Kind::starts) --all.waiting_jobs;
    if (step.kind == Step::Kind::is_requeued) ++all.waiting_jobs;
    for (const NodeAllocation& share : schedule.shares_of(run_of(schedule, step))) {
      NodeOccupancy& node = nodes[share.node];
      apply(step.kind, share.held, node.allocated);
      apply(step.kind, share.held, all.allocated);
      const double stranded = stranded_on(*schedule.cluster, node, stranded_mb_per_cpu);
      all.stranded_cpus += stranded - node.stranded_cpus;
      node.stranded_cpus = stranded;
    }
  }
}

void walk_nodes(const Schedule& schedule, double stranded_mb_per_cpu,
                const std::function<void(const NodeOccupancy&)>& visit) {
  std::vector<NodeOccupancy> nodes = empty_nodes(*schedule.cluster);
  for (const Step& step : steps_of(schedule, nullptr)) {
    for (const NodeAllocation& share : schedule.shares_of(run_of(schedule, step))) {
      NodeOccupancy& node = nodes[share.node];
      if (step.at > node.from && node.allocated != Tres{}) {
        node.until = step.at;
        node.stranded_cpus = stranded_on(*schedule.cluster, node, stranded_mb_per_cpu);
        visit(node);
      }
      node.from = step.at;
      apply(step.kind, share.held, node.allocated);
    }
  }
}

}  // namespace sjp
