#include "model/room/free_resources.hpp"

#include <algorithm>

namespace sjp {

void Room::set(NodeIndex node, const Tres& amount) {
  cpus[node] = amount.cpus;
  gpus[node] = amount.gpus;
  mem_mb[node] = amount.mem_mb;
  if (!gres.empty()) gres[node] = amount.gres;
}

std::span<const Booking> bookings_on(const Room& room, NodeIndex node) {
  return std::ranges::equal_range(room.bookings, node, {}, &Booking::node);
}

std::span<const Booking> releases_on(const Load& load, NodeIndex node) {
  return std::ranges::equal_range(load.releases, node, {}, &Booking::node);
}

Tres room_for(const Room& room, NodeIndex node, const JobSpan& span) {
  Tres free = room.free(node);
  for (const Booking& booking : bookings_on(room, node)) {
    if (span.meets(booking)) free -= booking.held;
  }
  return free;
}

bool has_room(const Room& room, NodeIndex node, const Tres& need, const JobSpan& span) {
  return room.free(node).covers(need) && room.condition[node] != NodeCondition::unavailable &&
         room_for(room, node, span).covers(need);
}

bool is_in_service(const Partition& partition, const Room& room) {
  return partition.state == PartitionState::up &&
         std::ranges::any_of(partition.nodes, [&](NodeIndex node) {
           return room.condition[node] != NodeCondition::unavailable;
         });
}

Tres room_when_empty(const Cluster& cluster, const Node& node) {
  Tres room = node.capacity;
  if (!cluster.counts_memory) room.mem_mb = uncounted_mb;
  return room;
}

void occupy(Room& room, NodeIndex node, const Tres& need, Time ends_at) {
  room.take(node, need);
  room.busy_until[node] = std::max(room.busy_until[node], ends_at);
}

void add_bookings(Availability& availability, const Load& load, const Room& room, NodeIndex node) {
  for (const Booking& hold : releases_on(load, node)) availability.give(hold.until, hold.held);
  // Plans are redrawn every cycle, and say when a node is taken but not when it is given back.
  for (const Booking& hold : bookings_on(room, node)) {
    if (hold.priority == Booking::reserved) availability.take(hold.from, hold.until, hold.held);
  }
}

Time StartProjector::start_on(NodeIndex node, const Tres& need, Time latest) {
  const std::span<const Booking> releases = releases_on(load_, node);
  if (room_.condition[node] == NodeCondition::unavailable || releases.empty()) return never;
  const Time first_release = std::max(releases.front().until, now_);
  if (first_release > latest) return never;
  // A job that has no room now can start only once something has ended.
  availability_.reset(first_release - 1, room_.free(node));
  add_bookings(availability_, load_, room_, node);
  availability_.take(0, first_release, availability_.steps().front().free);
  return availability_.earliest(need, limit_s_, latest);
}

}  // namespace sjp
