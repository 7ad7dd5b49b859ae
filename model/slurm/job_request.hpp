#pragma once

#include "model/slurm/cluster.hpp"

namespace sjp {

/// What a job asks for: `job_desc` at submission, or the same read back from the queue.
/// Zero, empty and nullopt mean "not stated".
struct Request {
  std::uint32_t uid = 0;
  std::string account;
  std::string qos;

  Names partitions;
  /// For a job that names none: those that the site's script gave it.
  Names routed_to;
  /// Host ranges are expanded.
  Names nodelist;
  Names exclude;

  std::int32_t tasks = 0;
  std::int32_t cpus_per_task = 0;
  std::int32_t tasks_per_node = 0;
  /// The least number of CPUs in all: `min_cpus`, or `--mincpus` if that is more.
  std::int32_t min_cpus = 1;
  std::int32_t min_nodes = 0;
  std::int32_t max_nodes = 0;
  /// Stated with `mb` 0, it is `--mem=0`: all of the node's.
  std::optional<Memory> memory;
  std::optional<Seconds> time_limit_s;

  /// GPUs a node, however they were asked for.
  std::int32_t gpus = 0;
  /// So many of its nodes get one GPU less, as under `-N2 --gpus=3`. Only the simulator knows.
  std::int32_t nodes_with_fewer_gpus = 0;
  /// On each node: GPUs of a type, which are in `gpus` too, and other generic resources.
  NamedCounts gres;
  /// Only the simulator counts them. To a placement they make the job `conditional`.
  NamedCounts licenses;
  std::string constraint;
  std::string prefer;
  std::string reservation;
  /// `--hint`, or counts of sockets, cores or threads. What it then holds turns on a node's layout.
  bool has_layout = false;
  /// `--tmp`, `--core-spec`, `--overcommit` or the like narrow the nodes that would do, in a way
  /// that these fields do not carry.
  bool shapes_node = false;

  /// The site's script chooses a partition after us, if we decline (rule `site-rule`).
  bool rule_follows = false;

  bool batch = true;
  /// Preemption would requeue it, and not kill it. The hook cannot tell.
  bool requeues = true;
  bool exclusive = false;
  bool held = false;
  /// `--dependency` or `--licenses`: room alone may not start the job.
  bool conditional = false;
  bool array = false;
  bool heterogeneous = false;
  bool cron = false;
  Time begin_at = 0;

  std::string admin_comment;
  /// The hook's `part_list`: the partitions that the user's groups admit.
  std::optional<Names> group_partitions;

  bool operator==(const Request&) const = default;
};

}  // namespace sjp
