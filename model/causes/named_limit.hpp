// The limit of a QOS or an association that one of Slurm's reasons stands for.
#pragma once

#include "model/causes/obstacle.hpp"

namespace sjp {

struct NamedLimit {
  enum class Kind : std::uint8_t { cap, on_one_job, budget };

  Kind kind = Kind::cap;
  /// As sacctmgr has it, with its owner: `MaxJobsPerUser=2 of the QOS part`.
  std::string text;
  /// Of a cap or a budget: the job by itself would need more than all of it.
  bool exceeds_all = false;
};

/// Nothing for a reason that names no limit. Slurm does not say which of the accounts above a job
/// has reached its limit, so the text has each that sets one.
[[nodiscard]] std::optional<NamedLimit> limit_named_by(const ObstacleQuestion& question);

/// The job's own first, and then those of the accounts above it.
[[nodiscard]] std::vector<const Association*> associations_over(const ObstacleQuestion& question);

/// Whether that `Reason` of Slurm's names a limit of a QOS or an association.
[[nodiscard]] bool is_reason_of_limit(std::string_view reason);

}  // namespace sjp
