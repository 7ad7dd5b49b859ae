// The machine as configured: what changes only when an administrator changes it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/slurm/tres.hpp"

namespace sjp {

using Names = std::vector<std::string>;

struct Node {
  std::string name;
  /// Without specialised cores and `MemSpecLimit` (rule `capacity`).
  Tres capacity;
  std::int32_t sockets = 1;
  std::int32_t threads_per_core = 1;
  std::uint32_t weight = 1;
  Names features;
  /// The leaf switch, counted from 0, under `topology/tree`; otherwise -1.
  std::int32_t leaf_switch = -1;
  /// Some of its features are not active, and a job that asks for one has it rebooted.
  bool changes_features = false;

  bool operator==(const Node&) const = default;
};

/// An amount of memory as Slurm states it. Zero means that none is stated.
struct Memory {
  std::int64_t mb = 0;
  bool per_cpu = false;

  bool operator==(const Memory&) const = default;
};

enum class PartitionState : std::uint8_t { up, down, drain, inactive };
enum class OverSubscribe : std::uint8_t { no, exclusive, yes, force };

struct Partition {
  std::string name;
  /// Ascending.
  std::vector<NodeIndex> nodes;
  PartitionState state = PartitionState::up;
  bool is_default = false;
  std::int32_t priority_tier = 1;
  std::int32_t priority_job_factor = 1;

  Seconds max_time_s = unlimited;
  std::optional<Seconds> default_time_s;
  std::int32_t min_nodes = 0;
  std::int32_t max_nodes = no_cap;
  std::int32_t max_cpus_per_node = no_cap;
  /// Where these state nothing, the cluster's apply.
  Memory default_memory;
  Memory max_memory;

  /// An empty list of the allowed admits all.
  Names allow_groups;
  Names allow_accounts;
  Names deny_accounts;
  Names allow_qos;
  Names deny_qos;
  /// The partition's own QOS, or empty.
  std::string qos;
  /// `RootOnly`, `ReqResv` or `AllocNodes`: a bar that cannot be judged from a job's request.
  bool gated = false;

  OverSubscribe over_subscribe = OverSubscribe::no;
  bool exclusive_user = false;
  bool least_loaded_nodes = false;
  /// The mode in force, in capitals; empty when the partition's jobs cannot be preempted.
  std::string preempt_mode;
  /// `GraceTime`: how long a job runs on once it has been preempted.
  Seconds grace_s = 0;
  std::string billing_weights;
  /// The partition's own `SelectTypeParameters`, `DefCpuPerGPU` and the like, to compare only.
  std::string other_sizing;

  bool operator==(const Partition&) const = default;
};

enum class EnforcePartLimits : std::uint8_t { no, any, all };

/// The least that a job can be given: `CR_CPU`, `CR_Core`, `CR_Socket` or `select/linear`.
enum class AllocationUnit : std::uint8_t { cpu, core, socket, node };

struct SlurmVersion {
  std::int32_t year = 22;
  std::int32_t month = 5;

  auto operator<=>(const SlurmVersion&) const = default;
};

/// The newest release whose fields of a job and states of a node have been gone through.
inline constexpr SlurmVersion newest_tested_slurm = {26, 5};

struct Cluster {
  std::string name;
  SlurmVersion version;
  /// In the controller's order.
  std::vector<Node> nodes;
  std::vector<Partition> partitions;
  /// The name table: the generic resources that are counted, in the order of `Tres::gres`.
  Names gres;
  NamedCounts licenses;

  AllocationUnit allocation_unit = AllocationUnit::core;
  /// False without `CR_*_Memory`: jobs then hold no memory.
  bool counts_memory = true;
  bool one_task_per_core = false;
  bool least_loaded_nodes = false;
  Memory default_memory;
  Memory max_memory;
  EnforcePartLimits enforce_part_limits = EnforcePartLimits::no;
  /// `PreemptType` without its prefix, such as `partition_prio`; empty for none.
  std::string preempt_type;
  /// The cluster's own `PreemptMode`, and whether that has `WITHIN` or `PRIORITY`, as in `Qos`.
  std::string preempt_mode;
  bool preempts_by_priority = false;
  /// `AccountingStorageEnforce` has `associations`, `limits`, `qos`, and `safe`.
  bool enforces_associations = false;
  bool enforces_limits = false;
  bool enforces_qos = false;
  bool enforces_safely = false;
  /// The words of `PrivateData`, such as `jobs`. Only a live cluster tells them.
  Names private_data;
  /// Age counts towards priority, so that losing it would demote a job.
  bool weighs_age = false;

  bool operator==(const Cluster&) const = default;

  [[nodiscard]] std::optional<PartitionIndex> find_partition(std::string_view partition) const;
  [[nodiscard]] std::optional<PartitionIndex> default_partition() const;
  [[nodiscard]] Tres capacity() const;
};

/// `Partition::preempt_mode` from the words of a `PreemptMode`, in lower case.
[[nodiscard]] std::string preempt_mode_among(const Names& words);

[[nodiscard]] bool share_a_node(const Partition& one, const Partition& other);

/// Under `preempt/partition_prio`: a partition of a higher tier shares a node with it.
[[nodiscard]] bool is_preemptible(const Cluster& cluster, const Partition& partition);

/// `for debugging` or `preemptible`, if it is and the default partition is not. Otherwise empty.
[[nodiscard]] std::string_view special_use_of(const Cluster& cluster, const Partition& partition);

/// Adds the names of a node's resources to the table, and returns those that cannot be counted:
/// shares of a GPU, resources that are not consumed or too many, and all that a full table lacks.
Names learn_gres(Names& table, const NamedCounts& of_node);

/// Without what the table does not name.
[[nodiscard]] Gres gres_of(const Names& table, const NamedCounts& counts);

/// Whether `gres_of` is the whole of it.
[[nodiscard]] bool counts_all(const Names& table, const NamedCounts& counts);

}  // namespace sjp
