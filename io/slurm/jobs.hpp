// The queue, from libslurm's replies.
#pragma once

#include "io/slurm/machine.hpp"

namespace sjp::slurm {

/// The most that `MaxArraySize` may be.
inline constexpr std::size_t max_array_size = 4'000'001;

[[nodiscard]] JobId id_of(const slurm_job_info_t& record);

/// The tasks still in an array's record, such as `3-9:2,12`. Empty for any other job.
[[nodiscard]] std::string_view queued_tasks_of(const slurm_job_info_t& record);

/// One thread at a time.
class JobReader {
 public:
  /// Without its shares. `now` is the reply's own time.
  [[nodiscard]] Job job_of(const slurm_job_info_t& record, Time now);

  /// Whatever is as in `previous`, which may be null, keeps its pointer: a job's detail, or all.
  [[nodiscard]] std::shared_ptr<const Queue> queue_of(const job_info_msg_t& reply,
                                                      const NodeList& nodes, bool counts_memory,
                                                      std::shared_ptr<const Queue> previous);

 private:
  [[nodiscard]] JobDetail detail_of(const slurm_job_info_t& record, Time now);
  [[nodiscard]] const std::string& user_name(std::uint32_t uid);

  std::unordered_map<std::uint32_t, std::string> user_names_;
};

}  // namespace sjp::slurm
