// Filters say which jobs sjp places, and which partitions each may use. Scores then choose among
// those. Where the table cannot tell, a filter's answer is no (rule `never-rejected`).
#pragma once

#include <initializer_list>
#include "model/room/submitter.hpp"
#include "model/room/table.hpp"
#include "model/slurm/job_size.hpp"

namespace sjp {

/// What a filter of jobs may look at.
struct JobFacts {
  const Request& request;
  const PolicySettings& policy;
  /// The cluster's name table.
  const Names& gres;
  /// With Slurm's default filled in.
  std::string_view account;
};

/// Rule `declines`: the first filter of jobs that stops this one.
[[nodiscard]] Decline decline_of(const JobFacts& job);

/// Parallel to a partition's kinds of node: what the job would hold on one, if it could.
using Needs = std::vector<std::optional<Tres>>;

/// A job that has passed the filters of jobs.
struct SizedJob {
  const Site& site;
  const Room& room;
  const Request& request;
  const Submitter& submitter;
  /// At submission, those that the site's script has given it.
  const Names& queued_in;
  /// Where the job would go without us. Its defaults are the ones that Slurm would apply.
  PartitionIndex home_index = 0;
  JobSize size;
  Seconds limit_s = 0;
  Needs needs_at_home;
  /// The user's `--nodelist`, ascending.
  std::span<const NodeIndex> required;
  /// Rule `partitions-only`.
  bool gets_only_partitions = false;

  [[nodiscard]] const Partition& home() const { return site.cluster.partitions[home_index]; }
};

/// How a job stands to a partition.
enum class Standing : std::uint8_t {
  /// We would add it.
  foreign,
  /// The job names no partition, and this is the default.
  by_default,
  /// The user named it, or the job is queued in it.
  own,
};

/// What a filter of partitions may look at.
struct Candidacy {
  const SizedJob& job;
  PartitionIndex index = 0;
  const Partition& partition;
  Standing standing = Standing::foreign;
  const Needs& needs;
  /// The most CPUs of any need, or those on all its nodes; zero if they could not hold the job.
  std::int32_t cpus = 0;
  /// Of a foreign partition: the declaration whose conditions the job meets.
  const Alternative* alternative = nullptr;
};

/// Of several, the one that keeps least free.
[[nodiscard]] const Alternative* alternative_for(const SizedJob& job, const Partition& partition);

/// How the other treats jobs unlike home in preemption, sharing or billing; or nothing.
[[nodiscard]] std::string_view how_unlike(const Cluster& cluster, const Partition& home,
                                          const Partition& other);

/// Says why the job may not use the partition, or nothing.
using PartitionFilter = std::string_view(const Candidacy&);

PartitionFilter bar_unmanaged, bar_unnamed, bar_without_nodelist, bar_too_small, bar_gpu_only,
    bar_resizing, bar_by_state, bar_by_max_time, bar_by_node_count, bar_by_group, bar_by_account,
    bar_by_qos, bar_by_association, bar_by_qos_limits, bar_unlike_home, bar_undeclared, bar_unasked,
    bar_other_layout, bar_without_preferred;

struct Bar {
  /// Both are empty if the job may use the partition.
  std::string_view filter;
  std::string_view reason;
};

/// The first filter of partitions that bars this one.
[[nodiscard]] Bar bar_of(const Candidacy& candidacy);

/// Whether the job's size, or how many more jobs its user may submit, would depend on its getting
/// this one of the partitions that the user named.
[[nodiscard]] bool differs_from_home(const Candidacy& candidacy);

}  // namespace sjp
