// The forms of sacct's JobID.
#pragma once

#include "model/slurm/job.hpp"

namespace sjp::sacct {

/// Slurm's own most is 4,000,001.
inline constexpr std::size_t max_array_tasks = 1U << 22U;

struct RowId {
  enum class Kind : std::uint8_t { job, step, component, range };

  Kind kind = Kind::job;
  /// Of a component `120+2`, it is 122, as in Slurm.
  JobId id;
  /// Of that component, 120. Otherwise zero.
  std::uint32_t het_job = 0;
  /// Of a range `120_[1-9%2]`: `1-9` and 2.
  std::string_view tasks;
  std::int32_t throttle = 0;
};

[[nodiscard]] std::optional<RowId> parse_row_id(std::string_view text);

/// `1,5-11:2`. Nothing if it is malformed, or stands for more than `limit` tasks.
[[nodiscard]] std::optional<std::vector<std::uint32_t>> expand_tasks(std::string_view tasks,
                                                                     std::size_t limit);

}  // namespace sjp::sacct
