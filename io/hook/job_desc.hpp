// A submission as Slurm's Lua plugin shows it, and what that means as a `Request`.
#pragma once

#include "model/slurm/job_request.hpp"

namespace sjp {

/// The fields of `job_desc` under Slurm's names. It owns nothing, so Lua may unwind past it.
/// Nil is an empty text, or the number -1.
struct JobDesc {
  /// Of `time_limit`.
  static constexpr double infinite = 0xffffffff;

  std::string_view account, default_account, qos, default_qos, partition, req_nodes, exc_nodes,
      features, prefer, reservation, dependency, licenses, burst_buffer, array_inx, admin_comment,
      script, tres_per_job, tres_per_node, tres_per_socket, tres_per_task, cpus_per_tres,
      mem_per_tres, extra, batch_features, network, mcs_label;
  double user_id = -1, num_tasks = -1, cpus_per_task = -1, ntasks_per_node = -1, min_cpus = -1,
         pn_min_cpus = -1, min_nodes = -1, max_nodes = -1, min_mem_per_cpu = -1,
         min_mem_per_node = -1, time_limit = -1, time_min = -1, begin_time = -1, priority = -1,
         shared = -1, het_job_offset = -1, cron_job = -1, sockets_per_node = -1,
         cores_per_socket = -1, threads_per_core = -1, ntasks_per_core = -1, ntasks_per_socket = -1,
         pn_min_tmp_disk = -1, core_spec = -1, thread_spec = -1, boards_per_node = -1,
         sockets_per_board = -1, ntasks_per_board = -1, ntasks_per_tres = -1, segment_size = -1,
         contiguous = -1, reboot = -1, immediate = -1, req_switch = -1, bitflags = -1;
  /// The script's own rule has run: 1 if the user named no partition, else 0. It is -1 if the
  /// script does not say, so that its rule may come after us.
  double routed = 0;
  /// The names in `part_list`, joined by commas, if the site passed it.
  std::optional<std::string_view> part_list;
};

/// One, or the tasks of an array such as `1-9:2,20%4`.
[[nodiscard]] std::int32_t job_count_of(const JobDesc& desc);

/// Nothing if a list of nodes is malformed or longer than `max_nodes`.
[[nodiscard]] std::optional<Request> request_of(const JobDesc& desc, std::size_t max_nodes);

}  // namespace sjp
