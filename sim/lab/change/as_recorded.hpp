// Where a record overrules today's slurm.conf, and where a change overrules the record.
#pragma once

#include <set>

#include "sim/lab/change/cases.hpp"

namespace sjp {

/// A partition in which jobs started was up then, unless one of the edits sets its state.
void reopen_partitions(const Change& edits, Case& run);

/// The first that the trace gives the job, or else the default one. Null if it has no nodes.
[[nodiscard]] const Partition* partition_of(const Cluster& cluster, const Trace& trace,
                                            const TraceJob& job);

/// Tells the jobs that state no memory. Where there is no default, accounting shows them as asking
/// for all of each node's, which is also how it shows the few that give `--mem=0`.
class UnstatedMemory {
 public:
  UnstatedMemory(const Cluster& cluster, const Trace& trace);
  [[nodiscard]] bool operator()(const TraceJob& job) const;

 private:
  const Cluster& cluster_;
  const Trace& trace_;
  std::set<std::int64_t> of_nodes_mb_;
};

/// The CPUs or the memory that the job got for each GPU from `DefCpuPerGPU` or `DefMemPerGPU`.
struct GpuDefaults {
  std::int64_t cpus = 0;
  std::int64_t mem_mb = 0;
};
[[nodiscard]] GpuDefaults gpu_defaults_of(const SlurmConf& conf, const Trace& trace,
                                          const TraceJob& job);

/// A job that held whole nodes or cores because of a setting gets what it asked for, in a run whose
/// edits change that setting. One that took a default, or lacked one, takes the new one. One that
/// held no memory gets next to none.
void resize_jobs(const SlurmConfText& site, const Change& edits, Case& run);

}  // namespace sjp
