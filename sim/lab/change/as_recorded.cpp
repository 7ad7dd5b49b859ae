#include "sim/lab/change/as_recorded.hpp"

#include "model/causes/excess.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

Excess extra_cpus_of(const SlurmConf& conf, const Trace& trace, const TraceJob& job) {
  const Partition* const partition = partition_of(conf.cluster, trace, job);
  if (partition == nullptr || job.requested_cpus == 0) return {};
  return excess_cpus(conf, *partition, conf.cluster.nodes[partition->nodes.front()],
                     {job.asked.tres(), job.nodes}, job.requested_cpus);
}

/// The setting by which Slurm rounded the job's CPUs up, if any.
Excess::Setting rounding_of(const SlurmConf& conf, const Trace& trace, const TraceJob& job) {
  const Excess::Setting setting = extra_cpus_of(conf, trace, job).setting;
  return setting < Excess::Setting::cpus_per_gpu ? setting : Excess::Setting::none;
}

/// What the edits make of a default for each GPU in that partition.
std::optional<std::int64_t> edited(const Change& edits, std::string_view key,
                                   const Partition& partition) {
  std::optional<std::int64_t> value;
  for (const Edit& edit : edits.edits) {
    const bool applies = edit.of == EditOf::partition
                             ? edit.name == partition.name || edit.name == "DEFAULT"
                             : partition.other_sizing.find(key) == npos;
    if (applies && equal_ignoring_case(edit.key, key))
      value = parse_number<std::int32_t>(edit.value_text());
  }
  return value > 0 ? value : std::nullopt;
}

BasicTres under_gpu_defaults(const Change& edits, const SlurmConf& today, const Trace& trace,
                             const TraceJob& job) {
  BasicTres size = job.asked;
  const GpuDefaults took = gpu_defaults_of(today, trace, job);
  if (took.cpus + took.mem_mb == 0) return size;
  const Partition& partition = *partition_of(today.cluster, trace, job);
  if (const auto cpus = edited(edits, "DefCpuPerGPU", partition); cpus && took.cpus > 0) {
    size.cpus = static_cast<std::int32_t>(
        std::clamp<std::int64_t>(*cpus * size.gpus, job.requested_cpus, no_cap));
    const Memory usual = default_memory(today.cluster, partition);
    if (usual.per_cpu && size.mem_mb == usual.mb * job.asked.cpus)
      size.mem_mb = usual.mb * size.cpus;
  }
  if (const auto mb = edited(edits, "DefMemPerGPU", partition); mb && took.mem_mb > 0)
    size.mem_mb = *mb * size.gpus;
  return size;
}

/// Under `DefMemPerCPU=0`, a job that states no memory shows all of a node's in `ReqTRES`.
bool only_shows_memory(const Cluster& cluster, const TraceJob& job) {
  const std::int64_t each_mb = job.asked.mem_mb / std::max(job.nodes, 1);
  return job.holds_no_memory && std::ranges::any_of(cluster.nodes, [&](const Node& node) {
           return 10 * std::abs(node.capacity.mem_mb - each_mb) <= each_mb;
         });
}

}  // namespace

const Partition* partition_of(const Cluster& cluster, const Trace& trace, const TraceJob& job) {
  const std::string_view listed = trace.text(job.partition);
  const auto found = listed.empty() ? cluster.default_partition()
                                    : cluster.find_partition(listed.substr(0, listed.find(',')));
  return found && !cluster.partitions[*found].nodes.empty() ? &cluster.partitions[*found] : nullptr;
}

UnstatedMemory::UnstatedMemory(const Cluster& cluster, const Trace& trace)
    : cluster_(cluster), trace_(trace) {
  for (const Node& node : cluster.nodes) of_nodes_mb_.insert(node.capacity.mem_mb);
}

bool UnstatedMemory::operator()(const TraceJob& job) const {
  if (job.all_memory || job.exclusive || job.holds_no_memory) return false;
  if (job.asked.mem_mb == 0) return true;
  if (!of_nodes_mb_.contains(job.asked.mem_mb / std::max(job.nodes, 1))) return false;
  const Partition* const partition = partition_of(cluster_, trace_, job);
  return partition != nullptr && default_memory(cluster_, *partition).mb == 0;
}

GpuDefaults gpu_defaults_of(const SlurmConf& conf, const Trace& trace, const TraceJob& job) {
  const Partition* const partition =
      job.asked.gpus > 0 ? partition_of(conf.cluster, trace, job) : nullptr;
  if (partition == nullptr) return {};
  const Excess cpus = extra_cpus_of(conf, trace, job);
  const Excess memory = excess_memory(conf, *partition, {job.asked.tres(), job.nodes},
                                      job.requested_mb > 0 ? job.requested_mb : job.asked.mem_mb);
  return {cpus.setting == Excess::Setting::cpus_per_gpu ? cpus.value : 0,
          memory.setting == Excess::Setting::mem_per_gpu ? memory.value : 0};
}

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

void resize_jobs(const SlurmConfText& site, const Change& edits, Case& run) {
  const bool is_changed = !edits.empty();
  const SlurmConf& conf = run.scenario.conf;
  const Trace& recorded = *run.workload.recorded;
  std::optional<SlurmConf> today;
  std::optional<UnstatedMemory> states_none;
  const auto sets_a_default = [](const Edit& edit) {
    return contains({"defmempercpu", "defmempernode"}, lower_case(edit.key));
  };
  if (std::ranges::any_of(edits.edits, sets_a_default))
    states_none.emplace(today.emplace(interpret_slurm_conf(site, {})).cluster, recorded);
  std::shared_ptr<Trace> resized;
  for (std::size_t at = 0; at < recorded.jobs.size(); ++at) {
    const TraceJob& job = recorded.jobs[at];
    const auto own = [&]() -> TraceJob& {
      if (!resized) resized = std::make_shared<Trace>(recorded);
      return resized->jobs[at];
    };
    if (states_none && job.asked.mem_mb > 0 && (*states_none)(job)) own().asked.mem_mb = 0;
    const bool is_rounded = is_changed && (job.requested_cpus > 0 || job.requested_mb > 0);
    if (!is_rounded && !(job.holds_no_memory && conf.cluster.counts_memory)) continue;
    if (!today) today = is_changed ? interpret_slurm_conf(site, {}) : conf;
    if (today->cluster.counts_memory && only_shows_memory(today->cluster, job)) {
      const Partition* const partition = partition_of(conf.cluster, recorded, job);
      const bool has_default =
          partition != nullptr && default_memory(conf.cluster, *partition).mb > 0;
      own().asked.mem_mb = is_changed && has_default ? 0 : std::max(job.nodes, 1);
    }
    if (!is_rounded) continue;
    if (const BasicTres size = under_gpu_defaults(edits, *today, recorded, job); size != job.asked)
      own().asked = size;
    const Excess::Setting was = rounding_of(*today, recorded, job);
    if (was == Excess::Setting::none || was == rounding_of(conf, recorded, job)) continue;
    own().asked.cpus = job.requested_cpus;
    if (job.requested_mb > 0) own().asked.mem_mb = job.requested_mb;
  }
  if (resized) run.workload.recorded = std::move(resized);
}

}  // namespace sjp
