// Why the jobs of a real queue wait, by the same code that explains a replay.
#pragma once

#include "model/causes/cause.hpp"
#include "model/slurm/snapshot.hpp"

namespace sjp {

struct CauseCounts {
  ByCause waiting_jobs;
  ByCause idle_cpus;
  ByCause idle_gpus;
};

struct QueueCauses {
  struct Entry {
    JobId job;
    Cause cause = Cause::latency;
    /// A position in `subjects`.
    std::uint32_t subject = 0;
  };

  CauseCounts counts;
  /// In ascending order of id. A job that is held, or not yet eligible, is not waiting.
  std::vector<Entry> jobs;
  /// In words, and empty where nothing is behind the cause.
  Names subjects;

  [[nodiscard]] const Entry* find(JobId job) const;
};

[[nodiscard]] QueueCauses causes_of(const Snapshot& snapshot);

}  // namespace sjp
