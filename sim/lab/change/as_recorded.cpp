#include "sim/lab/change/as_recorded.hpp"

#include "model/causes/excess.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

const Partition* partition_of(const Cluster& cluster, const Trace& trace, const TraceJob& job) {
  const auto found = job.partition == 0 ? cluster.default_partition()
                                        : cluster.find_partition(trace.text(job.partition));
  return found && !cluster.partitions[*found].nodes.empty() ? &cluster.partitions[*found] : nullptr;
}

/// The setting by which Slurm rounded the job's CPUs up, if any.
Excess::Setting rounding_of(const SlurmConf& conf, const Trace& trace, const TraceJob& job) {
  const Partition* const partition = partition_of(conf.cluster, trace, job);
  if (partition == nullptr) return Excess::Setting::none;
  const Excess::Setting setting =
      excess_cpus(conf, *partition, conf.cluster.nodes[partition->nodes.front()],
                  {job.asked.tres(), job.nodes}, job.requested_cpus)
          .setting;
  return setting < Excess::Setting::cpus_per_gpu ? setting : Excess::Setting::none;
}

/// Under `DefMemPerCPU=0`, a job that states no memory shows all of a node's in `ReqTRES`.
bool only_shows_memory(const Cluster& cluster, const TraceJob& job) {
  const std::int64_t each_mb = job.asked.mem_mb / std::max(job.nodes, 1);
  return job.holds_no_memory && std::ranges::any_of(cluster.nodes, [&](const Node& node) {
           return 10 * std::abs(node.capacity.mem_mb - each_mb) <= each_mb;
         });
}

}  // namespace

void reopen_partitions(const Change& edits, Case& run) {
  const Trace& trace = *run.workload.recorded;
  std::vector<Partition>& partitions = run.scenario.conf.cluster.partitions;
  for (PartitionIndex at = 0; at < partitions.size(); ++at) {
    Partition& partition = partitions[at];
    const auto sets_it = [&](const Edit& edit) {
      return edit.of == EditOf::partition && equal_ignoring_case(edit.key, "State") &&
             (edit.name == partition.name || equal_ignoring_case(edit.name, "DEFAULT"));
    };
    if (partition.state == PartitionState::up || std::ranges::any_of(edits.edits, sets_it))
      continue;
    Time last_at = -never;
    for (const TraceJob& job : trace.jobs) {
      if (job.recorded_start_at != never &&
          partition_of(run.scenario.conf.cluster, trace, job) == &partition)
        last_at = std::max(last_at, job.recorded_start_at);
    }
    if (last_at == -never) continue;
    if (std::exchange(partition.state, PartitionState::up) == PartitionState::drain) continue;
    run.scenario.down_since[at] = last_at;
    run.scenario.conf.warnings.push_back(
        "the partition " + quoted_text(partition.name) + " is down, but jobs started there until " +
        stamp_text(last_at) + " UTC, so it is taken to be up for them");
  }
}

void resize_jobs(const SlurmConfText& site, bool is_changed, Case& run) {
  const SlurmConf& conf = run.scenario.conf;
  const Trace& recorded = *run.workload.recorded;
  std::optional<SlurmConf> today;
  std::shared_ptr<Trace> resized;
  for (std::size_t at = 0; at < recorded.jobs.size(); ++at) {
    const TraceJob& job = recorded.jobs[at];
    const auto own = [&]() -> TraceJob& {
      if (!resized) resized = std::make_shared<Trace>(recorded);
      return resized->jobs[at];
    };
    const bool is_rounded = is_changed && job.requested_cpus > 0;
    if (!is_rounded && !(job.holds_no_memory && conf.cluster.counts_memory)) continue;
    if (!today) today = is_changed ? interpret_slurm_conf(site, {}) : conf;
    if (today->cluster.counts_memory && only_shows_memory(today->cluster, job)) {
      const Partition* const partition = partition_of(conf.cluster, recorded, job);
      const bool has_default =
          partition != nullptr && default_memory(conf.cluster, *partition).mb > 0;
      own().asked.mem_mb = is_changed && has_default ? 0 : std::max(job.nodes, 1);
    }
    if (!is_rounded) continue;
    const Excess::Setting was = rounding_of(*today, recorded, job);
    if (was == Excess::Setting::none || was == rounding_of(conf, recorded, job)) continue;
    own().asked.cpus = job.requested_cpus;
    if (job.requested_mb > 0) own().asked.mem_mb = job.requested_mb;
  }
  if (resized) run.workload.recorded = std::move(resized);
}

}  // namespace sjp
