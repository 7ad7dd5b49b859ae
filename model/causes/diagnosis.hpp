// Gives each waiting job and each idle CPU of one moment its cause.
#pragma once

#include "model/causes/cause.hpp"
#include "model/causes/requirements.hpp"
#include "model/slurm/snapshot.hpp"

namespace sjp {

struct Moment {
  explicit Moment(const Cluster& whole);

  const Cluster& cluster;
  std::vector<NodeSize> sizes;
  Time now = 0;
  /// By node.
  std::vector<Tres> free;
  /// The nodes that are in service and have a free CPU.
  NodeSet open;
  /// Those that have ended are passed over.
  std::span<const Reservation> reservations;
  /// Some job takes all of a node's memory for want of a default.
  bool lacks_default_memory = false;
};

struct Diagnosis {
  Cause cause = Cause::latency;
  /// The name of the cap, partition, reservation, licence or setting, where there is one.
  std::string_view subject;

  auto operator<=>(const Diagnosis&) const = default;
};

/// Such as `free room in the partition fat`. Empty without a subject.
[[nodiscard]] std::string subject_text(const Diagnosis& diagnosis);

/// Waiting jobs that are alike.
struct PendingJobs {
  const Requirements* required = nullptr;
  double jobs = 1;
  Seconds limit_s = 0;
  /// A cap, a throttle or a licence that would block them even if there were room.
  std::optional<Diagnosis> blocker;
  /// No scheduler has looked at them yet.
  bool are_new = false;
  /// The answer.
  Diagnosis diagnosis;
};

/// For jobs that are alone in the queue. With room, their cause is `latency`.
[[nodiscard]] Diagnosis diagnosis_of(const Moment& moment, const PendingJobs& pending);

/// Whether backfill keeps their nodes for them: they lack room, and no cap blocks them.
[[nodiscard]] bool await_nodes(const Moment& moment, const PendingJobs& pending);

/// For jobs that have room: whether their cause is `reserved` and not `latency`, given nodes that
/// other jobs await.
[[nodiscard]] bool is_room_kept(const PendingJobs& pending, const NodeSet& awaited);

/// Gives each its diagnosis, and returns the idle CPUs of the nodes in service, by cause.
ByCause diagnose(const Moment& moment, std::span<PendingJobs> queue);

}  // namespace sjp
