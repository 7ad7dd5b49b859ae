// The settings of `slurm.conf` that order and start jobs, with Slurm's own defaults.
#pragma once

#include "model/slurm/cluster.hpp"

namespace sjp {

enum class UsageReset : std::uint8_t { none, daily, weekly, monthly, quarterly, yearly };

struct PriorityPolicy {
  bool multifactor = false;
  double weight_age = 0;
  double weight_fairshare = 0;
  double weight_job_size = 0;
  double weight_partition = 0;
  double weight_qos = 0;
  /// `PriorityWeightTRES`.
  double weight_cpu = 0;
  double weight_mem = 0;
  double weight_gpu = 0;
  double weight_node = 0;

  Seconds max_age_s = 7 * day_s;
  Seconds decay_half_life_s = 7 * day_s;
  Seconds calc_period_s = 5 * minute_s;
  UsageReset usage_reset = UsageReset::none;
  double dampening_factor = 1;
  bool favor_small = false;

  /// `PriorityFlags`.
  bool fair_tree = true;
  bool accrue_always = false;
  bool small_relative_to_time = false;
  bool normal_partition = true;
  bool normal_qos = true;
  bool normal_tres = true;
  /// `MAX_TRES`: a job is billed for the dearest of its nodes' resources, and not for their sum.
  bool bills_max_tres = false;

  bool operator==(const PriorityPolicy&) const = default;
};

/// `SchedulerType` and `SchedulerParameters`, under Slurm's names. A zero cap is no cap.
struct SchedulerPolicy {
  bool backfill = true;
  /// Zero for `-1`, under which only backfill starts jobs.
  Seconds sched_interval_s = 60;
  Seconds batch_sched_delay_s = 3;
  std::int32_t default_queue_depth = 100;
  std::int32_t partition_job_depth = 0;
  bool defer = false;
  bool pack_serial_at_end = false;

  Seconds bf_interval_s = 30;
  Seconds bf_window_s = day_s;
  Seconds bf_resolution_s = 60;
  std::int32_t bf_max_job_test = 500;
  std::int32_t bf_max_job_start = 0;
  std::int32_t bf_max_job_user = 0;
  std::int32_t bf_max_job_part = 0;
  std::int32_t bf_max_job_user_part = 0;
  std::int32_t bf_max_job_assoc = 0;
  std::int32_t bf_job_part_count_reserve = 0;
  bool bf_one_resv_per_job = false;
  bool bf_busy_nodes = false;
  Seconds bf_min_age_reserve_s = 0;
  std::uint32_t bf_min_prio_reserve = 0;
  bool preempt_youngest_first = false;
  bool preempt_strict_order = false;
  std::int32_t preempt_reorder_count = 1;

  bool operator==(const SchedulerPolicy&) const = default;
};

/// What `Cluster` and `Partition` do not say of preemption.
struct PreemptPolicy {
  enum class Type : std::uint8_t { none, partition_prio, qos };

  Type type = Type::none;
  /// The cluster's own, as `Partition::preempt_mode`.
  std::string mode;
  /// `PreemptExemptTime`.
  Seconds exempt_s = 0;
  /// `JobRequeue`. Without it, a job that would be requeued is cancelled.
  bool requeues = true;
};

/// All that the simulator takes from `slurm.conf`.
struct SlurmConf {
  Cluster cluster;
  PriorityPolicy priority;
  SchedulerPolicy scheduler;
  /// Nodes configured as down, drained or future.
  std::vector<NodeIndex> unavailable_nodes;
  /// One line for each setting that changes scheduling and is not modelled.
  Names warnings;
  /// The names of those that seldom change a wait.
  Names slight;
  PreemptPolicy preemption;
};

}  // namespace sjp
