#include "sim/lab/experiments/runner.hpp"

#include <algorithm>
#include <atomic>
#include <boost/asio/packaged_task.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <future>
#include <mutex>
#include <utility>

#include "io/host/allowance.hpp"
#include "sim/lab/why/explain.hpp"
#include "sim/lab/why/unexplained.hpp"
#include "sim/replay/record.hpp"

namespace sjp {
namespace {

constexpr std::size_t steps_per_task = 1000;

std::size_t threads_for(const std::vector<Case>& cases, std::size_t most) {
  // The allocator and the stack reserve this much of the address space.
  constexpr std::size_t bytes_of_a_thread = std::size_t{160} << 20U;
  // A replica of the trace, its schedule, and the measuring of that.
  constexpr std::size_t bytes_of_a_job = 450;
  std::size_t jobs = 0;
  for (const Case& run : cases) {
    const WorkloadSource& source = run.workload;
    jobs = std::max(
        jobs, source.recorded ? source.recorded->positions() : source.synthetic.jobs.value_or(0));
  }
  const Allowance ours = allowance();
  const std::size_t by_memory =
      static_cast<std::size_t>(ours.spare_bytes) / (bytes_of_a_thread + (jobs * bytes_of_a_job));
  return std::clamp<std::size_t>(by_memory, 1, most > 0 ? std::min(most, ours.cpus) : ours.cpus);
}

/// Runs that replay the same jobs at one time get one copy of them.
class SharedReplicas {
 public:
  /// The case must outlive this.
  Scenario scenario_of(const Case& run, std::size_t replica) {
    const std::shared_ptr<Entry> entry = entry_for(run, replica);
    Scenario scenario = run.scenario;
    {
      const std::scoped_lock lock(entry->mutex);
      if (!entry->trace)
        entry->trace = replica_of(run.workload, replica, scenario.conf.cluster.partitions);
    }
    scenario.trace = {entry, entry->trace.get()};
    return scenario;
  }

 private:
  struct Entry {
    const Case* run = nullptr;
    std::size_t replica = 0;
    std::mutex mutex;
    std::shared_ptr<const Trace> trace;
  };

  std::shared_ptr<Entry> entry_for(const Case& run, std::size_t replica) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(in_use_, [](const auto& one) { return one.expired(); });
    for (const std::weak_ptr<Entry>& one : in_use_) {
      std::shared_ptr<Entry> entry = one.lock();
      if (entry && entry->replica == replica && entry->run->workload == run.workload &&
          entry->run->scenario.conf.cluster.partitions == run.scenario.conf.cluster.partitions)
        return entry;
    }
    auto entry = std::make_shared<Entry>();
    entry->run = &run;
    entry->replica = replica;
    in_use_.push_back(entry);
    return entry;
  }

  std::mutex mutex_;
  std::vector<std::weak_ptr<Entry>> in_use_;
};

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
  const Scenario scenario = SharedReplicas().scenario_of(run, replica);
  return measure(run, scenario, schedule_of(run, scenario, {}), metrics);
}

std::vector<RunResult> run_cases(const std::vector<Case>& cases, const RunOptions& options) {
  std::vector<RunResult> results;
  results.reserve(cases.size());
  for (const Case& run : cases) results.push_back(unmeasured(run, options.replicas));

  const std::size_t tasks = cases.size() * options.replicas;
  std::atomic<std::size_t> steps_done = 0;
  SharedReplicas replicas;
  in_parallel(tasks, threads_for(cases, options.threads), [&](std::size_t task) {
    const std::size_t index = task % cases.size();
    const std::size_t replica = task / cases.size();
    const Scenario scenario = replicas.scenario_of(cases[index], options.first_replica + replica);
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
