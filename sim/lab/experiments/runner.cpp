#include "sim/lab/experiments/runner.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <boost/asio/packaged_task.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <future>
#include <thread>
#include <utility>

#include "sim/lab/why/explain.hpp"
#include "sim/lab/why/unexplained.hpp"
#include "sim/replay/record.hpp"

namespace sjp {
namespace {

constexpr std::size_t steps_per_task = 1000;

/// Within a Slurm job that is fewer than the machine has.
std::size_t usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return std::thread::hardware_concurrency();
  return static_cast<std::size_t>(CPU_COUNT(&cores));
}

/// The failure of the earliest task is thrown, and stops what has not begun.
void in_parallel(std::size_t tasks, std::size_t threads,
                 const std::function<void(std::size_t)>& work) {
  boost::asio::thread_pool pool(std::min(threads, std::max<std::size_t>(tasks, 1)));
  std::vector<std::future<void>> results;
  results.reserve(tasks);
  for (std::size_t task = 0; task < tasks; ++task)
    results.push_back(post(pool, std::packaged_task<void()>([&work, task] { work(task); })));
  for (std::future<void>& result : results) result.get();
}

Scenario scenario_of(const Case& run, std::size_t replica) {
  Scenario scenario = run.scenario;
  scenario.trace = replica_of(run.workload, replica, scenario.conf.cluster.partitions);
  return scenario;
}

Schedule schedule_of(const Case& run, const Scenario& scenario, const ProgressFunction& progress) {
  return run.is_record ? schedule_of_record(scenario) : simulate(scenario, progress);
}

Measurement measure(const Case& run, const Scenario& scenario, const Schedule& schedule,
                    const MetricOptions& options) {
  Measurement result =
      measure(*scenario.trace, schedule, scenario.conf.cluster.capacity(), options);
  if (run.capped) result.uncapped = waits_but_of(*run.capped, *scenario.trace, schedule);
  if (run.explains) result.why = explain_run(scenario, schedule);
  return result;
}

}  // namespace

RunResult unmeasured(const Case& run, std::size_t replicas) {
  const Scenario& scenario = run.scenario;
  const bool pooled = scenario.placement == PlacementKind::pooled;
  return {.label = run.label,
          .settings = run.change.texts(),
          .scheduler = std::string(to_string(pooled ? SchedulerKind::easy : scenario.scheduler)),
          .placement = std::string(to_string(scenario.placement)),
          .backfill = scenario.conf.scheduler.backfill,
          .replicas = std::vector<Measurement>(replicas),
          .is_record = run.is_record,
          .given_wait_share = given_wait_share(run)};
}

Measurement run_replica(const Case& run, std::size_t replica, const MetricOptions& metrics) {
  const Scenario scenario = scenario_of(run, replica);
  return measure(run, scenario, schedule_of(run, scenario, {}), metrics);
}

std::vector<RunResult> run_cases(const std::vector<Case>& cases, const RunOptions& options) {
  std::vector<RunResult> results;
  results.reserve(cases.size());
  for (const Case& run : cases) results.push_back(unmeasured(run, options.replicas));

  const std::size_t tasks = cases.size() * options.replicas;
  std::atomic<std::size_t> steps_done = 0;
  in_parallel(tasks, options.threads > 0 ? options.threads : usable_cores(), [&](std::size_t task) {
    const std::size_t index = task / options.replicas;
    const std::size_t replica = task % options.replicas;
    const Scenario scenario = scenario_of(cases[index], options.first_replica + replica);
    const std::size_t jobs = std::max<std::size_t>(scenario.trace->positions(), 1);
    std::size_t own_steps = 0;
    const ProgressFunction advance = [&](std::size_t jobs_done) {
      const std::size_t steps = jobs_done * steps_per_task / jobs;
      if (!options.progress || steps <= own_steps) return;
      const std::size_t done = steps_done += steps - std::exchange(own_steps, steps);
      options.progress(static_cast<std::int64_t>(done),
                       static_cast<std::int64_t>(tasks * steps_per_task));
    };
    const Schedule schedule = schedule_of(cases[index], scenario, advance);
    results[index].replicas[replica] = measure(cases[index], scenario, schedule, options.metrics);
    if (options.inspect) options.inspect({index, replica, scenario, schedule});
    advance(jobs);
  });
  return results;
}

}  // namespace sjp
