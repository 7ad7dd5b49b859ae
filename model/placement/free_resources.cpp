#include "model/placement/free_resources.hpp"

#include <algorithm>

namespace sjp {

void Room::set(NodeIndex node, const Tres& amount) {
  cpus[node] = amount.cpus;
  gpus[node] = amount.gpus;
  mem_mb[node] = amount.mem_mb;
}

void Room::take(NodeIndex node, const Tres& amount) {
  cpus[node] -= amount.cpus;
  gpus[node] -= amount.gpus;
  mem_mb[node] -= amount.mem_mb;
}

void Room::give(NodeIndex node, const Tres& amount) {
  cpus[node] += amount.cpus;
  gpus[node] += amount.gpus;
  mem_mb[node] += amount.mem_mb;
}

std::span<const Booking> bookings_on(const Room& room, NodeIndex node) {
  return std::ranges::equal_range(room.bookings, node, {}, &Booking::node);
}

std::span<const Release> releases_on(const Load& load, NodeIndex node) {
  return std::ranges::equal_range(load.releases, node, {}, &Release::node);
}

Tres room_for(const Room& room, NodeIndex node, const Stay& stay) {
  Tres free = room.free(node);
  for (const Booking& booking : bookings_on(room, node)) {
    if (stay.meets(booking)) free -= booking.held;
  }
  return free;
}

bool has_room(const Room& room, NodeIndex node, const Tres& need, const Stay& stay) {
  return room.free(node).covers(need) && room.condition[node] != NodeCondition::unavailable &&
         room_for(room, node, stay).covers(need);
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

Time projected_start(const Load& load, const Room& room, NodeIndex node, const Tres& need,
                     Seconds limit_s, Time now) {
  if (room.condition[node] == NodeCondition::unavailable) return never;
  Tres returned;
  for (const Release& release : releases_on(load, node)) {
    if (release.at >= never) break;
    returned += release.held;
    const Time start = std::max(release.at, now);
    // Plans are redrawn every cycle and say when a node is taken, not when it is given back.
    Tres free = room_for(room, node, {start + limit_s, Booking::reserved - 1});
    free += returned;
    if (free.covers(need)) return start;
  }
  return never;
}

}  // namespace sjp
