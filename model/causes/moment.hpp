// The nodes at one moment, and the jobs that wait then.
#pragma once

#include <map>
#include <set>

#include "model/causes/cause.hpp"
#include "model/causes/excess.hpp"
#include "model/causes/requirements.hpp"
#include "model/slurm/scheduler_config.hpp"
#include "model/slurm/snapshot.hpp"

namespace sjp {

/// A running job's part of a node.
struct Tenant {
  /// When its limit ends.
  Time until = never;
  const Tres* held = nullptr;
  std::uint32_t user = 0;
  PartitionIndex partition = 0;
};

[[nodiscard]] Names names_of(const Cluster& cluster, const NodeSet& nodes);
/// Such as `n[2-4]`, cut short if it is long.
[[nodiscard]] std::string short_hostlist(const Names& names);

struct Moment {
  explicit Moment(const Cluster& whole);

  const Cluster& cluster;
  std::vector<NodeSize> sizes;
  /// Some partition has `ExclusiveUser` or `MaxCPUsPerNode`.
  bool fences_nodes = false;
  /// Null where it is not known. Any job without room is then taken to keep all its nodes.
  const SchedulerPolicy* policy = nullptr;
  /// What holds a job may be missing from our files, so a job with room can be `unexplained`.
  bool is_record = false;

  Time now = 0;
  /// By node. The tenants are in order of `until`.
  std::vector<Tres> free;
  std::vector<std::vector<Tenant>> tenants;
  /// The nodes that are in service and have a free CPU, and those that are out of service.
  NodeSet open;
  NodeSet out;
  /// Those that have ended are passed over.
  std::span<const Reservation> reservations;
  /// What all the waiting jobs ask for.
  double wanted_cpus = 0;
  /// Some job takes all of a node's memory for want of a default.
  bool lacks_default_memory = false;
  Excesses excesses;

  void add_tenant(NodeIndex node, const Tenant& tenant);
  void remove_tenant(NodeIndex node, const Tres* held);

  /// A copy that lasts as long as the moment does.
  std::string_view keep(std::string text) const { return *texts_.insert(std::move(text)).first; }
  /// As `short_hostlist`.
  std::string_view names_of(const NodeSet& nodes) const;

 private:
  mutable std::set<std::string> texts_;
  mutable std::map<std::vector<NodeSet::Word>, std::string_view> names_;
};

struct Diagnosis {
  static constexpr std::uint32_t no_job = std::numeric_limits<std::uint32_t>::max();

  Cause cause = Cause::latency;
  /// The cap, setting, nodes or reservation behind it, in words, where there is one.
  std::string_view behind;
  /// The `first_job` of those for whom the room is kept.
  std::uint32_t kept_for = no_job;
  /// Of `limit`: the job would fit.
  bool has_room = false;

  auto operator<=>(const Diagnosis&) const = default;
};

/// Waiting jobs that are alike.
struct PendingJobs {
  const Requirements* required = nullptr;
  double jobs = 1;
  Seconds limit_s = 0;
  /// What would block them even if there were room, such as a cap, a throttle or a licence.
  std::optional<Diagnosis> blocker;
  /// No scheduler has looked at them yet.
  bool are_new = false;
  /// False if backfill evidently made no plan for them.
  bool keeps_room = true;
  /// The caller's own numbers.
  std::uint32_t first_job = 0;
  std::uint32_t user = 0;
  std::uint32_t association = 0;
  /// What the components of a heterogeneous job share, or zero.
  std::uint32_t het_job = 0;
  /// The first of them is no further ahead in the queue than this, and the last no further back.
  std::int64_t front = 0;
  std::int64_t back = 0;

  /// The answer.
  Diagnosis diagnosis;
};

}  // namespace sjp
