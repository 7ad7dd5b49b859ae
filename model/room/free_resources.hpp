// Rules `reservations` and `backfill-plans`: free space as one job may count on it.
#pragma once

#include <span>

#include "model/room/table.hpp"

namespace sjp {

/// The memory of every node on a cluster that does not count memory.
inline constexpr std::int64_t uncounted_mb = std::int64_t{1} << 40;

/// How long a job would stay, and whose plans it must respect.
struct JobSpan {
  Time ends_at = 0;
  /// Zero for a new job, whose priority is not known yet: it gives way to every plan.
  std::uint32_t priority = 0;

  [[nodiscard]] bool meets(const Booking& booking) const {
    return ends_at > booking.from && booking.priority > priority;
  }
};

[[nodiscard]] std::span<const Booking> bookings_on(const Room& room, NodeIndex node);

/// What is free, less the bookings that the job would run into. It can be below zero.
[[nodiscard]] Tres room_for(const Room& room, NodeIndex node, const JobSpan& span);

[[nodiscard]] bool has_room(const Room& room, NodeIndex node, const Tres& need,
                            const JobSpan& span);

/// It is up, and has a node that can take jobs.
[[nodiscard]] bool is_in_service(const Partition& partition, const Room& room);

/// The node's free space when nothing runs on it.
[[nodiscard]] Tres room_when_empty(const Cluster& cluster, const Node& node);

/// Takes the space, and notes that the node is busy until then.
void occupy(Room& room, NodeIndex node, const Tres& need, Time ends_at);

[[nodiscard]] std::span<const Booking> releases_on(const Load& load, NodeIndex node);

/// To what the node has free now, adds what comes back and takes away the reservations to come.
void add_bookings(Availability& availability, const Load& load, const Room& room, NodeIndex node);

/// Rule `wait-pins`: when nodes will have room for one job, if every other runs to its limit.
class StartProjector {
 public:
  StartProjector(const Load& load, const Room& room, Seconds limit_s, Time now)
      : load_(load), room_(room), limit_s_(limit_s), now_(now), availability_(now, {}) {}

  /// `never` if it is not by `latest`.
  [[nodiscard]] Time start_on(NodeIndex node, const Tres& need, Time latest = never - 1);

 private:
  const Load& load_;
  const Room& room_;
  Seconds limit_s_;
  Time now_;
  Availability availability_;
};

}  // namespace sjp
