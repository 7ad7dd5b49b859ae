// Slurm's headers, and every difference between the releases from 22.05 to 26.05 that we meet.
#pragma once

#include <slurm/slurm.h>
#include <slurm/slurmdb.h>

#include <optional>
#include <string>
#include <vector>

#include "model/slurm/tres.hpp"

#define SJP_SLURM_FROM(year, month) (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(year, month, 0))

#if !SJP_SLURM_FROM(22, 5)
#error "sjp needs Slurm 22.05 or later"
#endif

// libslurm exports this for squeue, and its headers leave it out.
#if SJP_SLURM_FROM(24, 5)
extern "C" const char* slurm_job_state_reason_string(job_state_reason reason);
#else
extern "C" char* slurm_job_reason_string(job_state_reason reason);
#endif

namespace sjp::slurm {

/// It lasts. Before 24.05 that of an unknown reason is its number, and is overwritten by the next.
inline const char* reason_name(std::uint32_t reason) {
#if SJP_SLURM_FROM(24, 5)
  return slurm_job_state_reason_string(static_cast<job_state_reason>(reason));
#else
  return slurm_job_reason_string(static_cast<job_state_reason>(reason));
#endif
}

#if SJP_SLURM_FROM(25, 11)
inline constexpr unsigned select_socket = SELECT_SOCKET;
inline constexpr unsigned select_core = SELECT_CORE;
inline constexpr unsigned select_memory = SELECT_MEMORY;
inline constexpr unsigned select_one_task_per_core = SELECT_ONE_TASK_PER_CORE;
inline constexpr unsigned select_least_loaded = SELECT_LLN;
#else
inline constexpr unsigned select_socket = CR_SOCKET;
inline constexpr unsigned select_core = CR_CORE;
inline constexpr unsigned select_memory = CR_MEMORY;
inline constexpr unsigned select_one_task_per_core = CR_ONE_TASK_PER_CORE;
inline constexpr unsigned select_least_loaded = CR_LLN;
#endif

inline void free_conf(slurm_conf_t* conf) {
#if SJP_SLURM_FROM(26, 5)
  slurm_free_conf(conf);
#else
  slurm_free_ctl_conf(conf);
#endif
}

inline int load_job(job_info_msg_t** reply, std::uint32_t number) {
#if SJP_SLURM_FROM(26, 5)
  const slurm_step_id_t id = {.job_id = number, .step_het_comp = NO_VAL, .step_id = NO_VAL};
  return (slurm_load_job)(reply, id, SHOW_ALL | SHOW_LOCAL);
#else
  return slurm_load_job(reply, number, SHOW_ALL | SHOW_LOCAL);
#endif
}

inline std::uint32_t number_of(const slurm_job_info_t& job) {
#if SJP_SLURM_FROM(26, 5)
  return job.step_id.job_id;
#else
  return job.job_id;
#endif
}

/// Without GPUs, which a node shows as text.
inline Tres allocated_on(const node_info_t& node) {
#if SJP_SLURM_FROM(25, 5)
  const std::uint16_t cpus = node.alloc_cpus;
  const std::uint64_t mem_mb = node.alloc_memory;
#else
  std::uint16_t cpus = 0;
  std::uint64_t mem_mb = 0;
  slurm_get_select_nodeinfo(node.select_nodeinfo, SELECT_NODEDATA_SUBCNT, NODE_STATE_ALLOCATED,
                            &cpus);
  slurm_get_select_nodeinfo(node.select_nodeinfo, SELECT_NODEDATA_MEM_ALLOC, NODE_STATE_ALLOCATED,
                            &mem_mb);
#endif
  return {.cpus = cpus, .mem_mb = static_cast<std::int64_t>(mem_mb)};
}

/// A running job's CPUs on the nth of its nodes. From 24.11 the queue does not tell.
inline std::optional<std::int32_t> cpus_on_nth_node([[maybe_unused]] const slurm_job_info_t& job,
                                                    [[maybe_unused]] int nth) {
#if !SJP_SLURM_FROM(24, 11)
  if (job.job_resrcs != nullptr) return slurm_job_cpus_allocated_on_node_id(job.job_resrcs, nth);
#endif
  return std::nullopt;
}

inline std::uint32_t max_cpus_per_socket([[maybe_unused]] const partition_info_t& partition) {
#if SJP_SLURM_FROM(23, 2)
  return partition.max_cpus_per_socket;
#else
  return INFINITE;
#endif
}

/// What lifts a limit in a list of TRES. From 25.11 a sign means "amend", so -1 would give 0.
inline std::string no_limit_text() {
  return SJP_SLURM_FROM(25, 11) ? std::to_string(INFINITE64) : "-1";
}

/// From 26.05 a job that states only its tasks shows their number as its most nodes.
inline std::uint32_t stated_max_nodes(const slurm_job_info_t& job) {
#ifdef JOB_IMPLICIT_MAX_NODES
  if ((job.bitflags & JOB_IMPLICIT_MAX_NODES) != 0) return 0;
#endif
  return job.max_nodes;
}

/// `--extra`, which from 23.11 can narrow a job's nodes, and `--segment`.
inline bool has_newer_constraint([[maybe_unused]] const slurm_job_info_t& job) {
#if SJP_SLURM_FROM(25, 5)
  if (job.segment_size > 0 && job.segment_size < NO_VAL16) return true;
#endif
#if SJP_SLURM_FROM(23, 2)
  if (job.extra != nullptr) return true;
#endif
  return false;
}

#if SJP_SLURM_FROM(24, 5)
/// A node that `--exclusive=topo` keeps from other jobs, and a partition whose jobs all do that.
inline constexpr std::uint64_t node_blocked = NODE_STATE_BLOCKED;
inline constexpr std::uint64_t partition_blocks = PART_FLAG_EXCLUSIVE_TOPO;
/// The limits on CPU minutes and the like of a user's or an account's running jobs.
inline constexpr std::pair<std::uint32_t, std::uint32_t> run_minutes_reasons = {
    WAIT_QOS_MAX_BB_RUN_MINS_PER_ACCT, WAIT_QOS_MAX_UNK_RUN_MINS_PER_USER};
#else
inline constexpr std::uint64_t node_blocked = 0;
inline constexpr std::uint64_t partition_blocks = 0;
inline constexpr std::pair<std::uint32_t, std::uint32_t> run_minutes_reasons = {1, 0};
#endif

/// The host ranges of the leaf switches. From 23.11 libslurm keeps them to itself.
inline std::vector<std::string> leaf_switches() {
  std::vector<std::string> leaves;
#if !SJP_SLURM_FROM(23, 11)
  topo_info_response_msg_t* reply = nullptr;
  if (slurm_load_topo(&reply) != SLURM_SUCCESS || reply == nullptr) return leaves;
  for (std::uint32_t index = 0; index < reply->record_count; ++index) {
    const topo_info_t& entry = reply->topo_array[index];
    if (entry.level == 0 && entry.nodes != nullptr) leaves.emplace_back(entry.nodes);
  }
  slurm_free_topo_info_msg(reply);
#endif
  return leaves;
}

}  // namespace sjp::slurm
