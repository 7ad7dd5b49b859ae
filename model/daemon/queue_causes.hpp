// Why the jobs of a real queue wait, by the same code that explains a replay.
#pragma once

#include "model/causes/obstacle.hpp"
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
    /// As in `Obstacle`.
    bool is_open_ended = false;
  };

  CauseCounts counts;
  /// In ascending order of id. A job that is held, or not yet eligible, is not waiting.
  std::vector<Entry> jobs;
  struct Subject {
    /// In words, and empty where nothing is behind the cause.
    std::string behind;
    std::optional<JobId> kept_for;
  };
  std::vector<Subject> subjects;

  [[nodiscard]] const Entry* find(JobId job) const;
};

[[nodiscard]] QueueCauses causes_of(const Snapshot& snapshot);

/// Of a pending job of the snapshot.
[[nodiscard]] std::optional<Obstacle> obstacle_of(const Snapshot& snapshot, const Job& job);

}  // namespace sjp
