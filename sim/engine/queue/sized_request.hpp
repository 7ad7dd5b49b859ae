// What a job asks of the machine, in the form that the schedulers work with. Jobs that ask alike
// share one object, so that what is learnt of one holds for all.
#pragma once

#include "model/slurm/job.hpp"
#include "model/slurm/shape.hpp"
#include "sim/engine/priority/billing.hpp"

namespace sjp::engine {

/// Why a job can never start in a partition.
enum class DenyReason : std::uint8_t {
  none,
  no_partition,
  partition_down,
  access,
  time_limit,
  job_limit,
  licenses,
  node_count,
  features,
  nodelist,
  size,
};

/// Follows "cannot run: ".
[[nodiscard]] std::string_view to_string(DenyReason denial);

/// Where backfill may take up its search for the next job of one shape.
struct SearchNote {
  /// It holds for jobs with at least this limit.
  Seconds limit_s = 0;
  Time resume_at = 0;
};

/// The job in one of its partitions.
struct PartitionRequest {
  PartitionIndex partition = 0;
  std::int32_t tier = 0;
  DenyReason denial = DenyReason::none;
  Shape shape;
  /// Where `shape` has only the nodes that the job names. Backfill still looks ahead over the jobs
  /// on all that would do.
  std::shared_ptr<const Shape> with_other_nodes;
  /// Any free CPUs of the machine will do for it, as for the jobs of an SWF log.
  bool takes_any_cpus = false;
  /// The weighted job size, partition and TRES factors.
  double priority = 0;
  /// For caps, and for the usage of jobs that are not replayed.
  Holding expected;

  /// Scratch for the backfill cycle of that number.
  mutable std::uint64_t notes_cycle = 0;
  mutable std::vector<SearchNote> notes;
};

struct SizedRequest {
  /// None of them barred, by falling tier.
  std::vector<std::shared_ptr<const PartitionRequest>> options;
  /// Partitions that it lists though they lack a node that it names. Slurm still tries them.
  std::vector<std::shared_ptr<const PartitionRequest>> strays;
  /// Without options: the bar of the partition that came closest.
  DenyReason denial = DenyReason::none;
};

}  // namespace sjp::engine
