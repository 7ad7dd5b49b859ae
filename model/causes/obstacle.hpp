// What Slurm's own reason says of a pending job, beyond a want of room.
#pragma once

#include <map>

#include "model/causes/cause.hpp"
#include "model/slurm/accounting.hpp"
#include "model/slurm/job.hpp"

namespace sjp {

/// What squeue shows of a pending job's wait.
struct SlurmReason {
  /// Such as `PartitionTimeLimit`. Empty if only the note is known.
  std::string_view name;
  /// What squeue shows in place of the name, if anything.
  std::string_view note;
  std::string_view dependency;
  std::string_view licenses;

  [[nodiscard]] std::string_view shown() const { return note.empty() ? name : note; }
};

/// It says no more than that there is no room for the job yet, or that it is about to start.
[[nodiscard]] bool is_about_room(std::string_view name);

/// For a job of the simulator, it gives the name that Slurm would.
[[nodiscard]] SlurmReason slurm_reason_of(const Job& job);

/// From squeue's one column, or sacct's.
[[nodiscard]] SlurmReason slurm_reason_in(std::string_view shown);

struct Obstacle {
  /// Nothing for a job that is not eligible, and so does not count as waiting.
  std::optional<Cause> cause;
  /// The setting, limit or nodes. Without a cause it follows "it cannot start yet, since".
  std::string behind;
  /// A sentence: who must do what. Empty if the wait can end by itself.
  std::string must_act;
  /// A run of the queue could not tell when it ends.
  bool is_open_ended = true;
};

/// By account and user, which is empty for the account's own. It is filled when it is first needed.
using AssociationIndex =
    std::multimap<std::pair<std::string_view, std::string_view>, const Association*>;

struct ObstacleQuestion {
  const Cluster& cluster;
  const Accounting& accounting;
  const Request& request;
  std::string_view user;
  SlurmReason reason;
  /// Jobs of its account run, which under `safe` hold a part of a budget until they end.
  bool account_has_running_jobs = false;
  /// For one who asks of many jobs.
  AssociationIndex* associations = nullptr;
};

/// Nothing if the reason leaves it to the nodes and the queue: `Resources`, `Priority` and the
/// like.
[[nodiscard]] std::optional<Obstacle> obstacle_of(const ObstacleQuestion& question);

/// The same for a job that only the nodes named, which are out of service, could take.
[[nodiscard]] Obstacle obstacle_of_outage(std::string_view nodes);

/// The same for a setting that a record shows to bar the job, in the words of `Diagnosis::behind`.
[[nodiscard]] Obstacle obstacle_of_bar(std::string_view behind);

}  // namespace sjp
