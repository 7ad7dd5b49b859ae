#include "sim/engine/select/machine.hpp"

#include <map>

namespace sjp::engine {
namespace {

constexpr std::uint64_t asleep_weight = std::uint64_t{1} << 32U;

}  // namespace

Machine::Machine(const Cluster& cluster)
    : cluster_(cluster),
      allocations_(node_sizes(cluster)),
      tenancy_(cluster),
      available_(cluster.nodes.size()),
      conditions_(cluster.nodes.size(), NodeCondition::up) {
  for (NodeIndex node = 0; node < cluster.nodes.size(); ++node) {
    available_.insert(node);
    weights_.push_back(cluster.nodes[node].weight);
  }
  for (const Partition& partition : cluster.partitions) {
    partition_nodes_.emplace_back(cluster.nodes.size(), partition.nodes);
  }
  sort_by_weight();
}

void Machine::sort_by_weight() {
  std::map<std::uint64_t, NodeSet> classes;
  for (NodeIndex node = 0; node < weights_.size(); ++node) {
    classes.try_emplace(weights_[node], weights_.size()).first->second.insert(node);
  }
  weight_classes_.clear();
  for (auto& [weight, nodes] : classes) weight_classes_.push_back(std::move(nodes));
}

void Machine::set_condition(NodeIndex node, NodeCondition condition) {
  unavailable_ += static_cast<int>(condition == NodeCondition::unavailable) -
                  static_cast<int>(conditions_.at(node) == NodeCondition::unavailable);
  conditions_[node] = condition;
  available_.assign(node, condition != NodeCondition::unavailable);
  const std::uint64_t weight =
      cluster_.nodes[node].weight + (condition == NodeCondition::asleep ? asleep_weight : 0);
  if (weight == weights_[node]) return;
  weights_[node] = weight;
  sort_by_weight();
}

void Machine::hold(HoldKey key, Time until, std::span<const NodeAllocation> shares,
                   std::string_view reservation, UserInPartition tenant) {
  allocations_.hold(key, until, shares);
  if (tenancy_.matters()) tenancy_.count(key, tenant, shares, 1);
  if (!reservation.empty()) count_use(reservation, shares, 1);
}

void Machine::release(HoldKey key, Time until, std::string_view reservation,
                      UserInPartition tenant) {
  if (tenancy_.matters()) tenancy_.count(key, tenant, allocations_.shares_of(key, until), -1);
  if (!reservation.empty()) count_use(reservation, allocations_.shares_of(key, until), -1);
  allocations_.release(key, until);
}

void Machine::count_use(std::string_view reservation, std::span<const NodeAllocation> shares,
                        std::int32_t sign) {
  for (Reserved& reserved : reserved_) {
    if (reserved.reservation.name != reservation) continue;
    for (const NodeAllocation& share : shares) {
      std::int32_t& used = reserved.used_cpus[share.node];
      used = std::max(used + (sign * share.held.cpus), 0);
    }
  }
}

void Machine::narrow(const Shape& shape, Time from, Time until, UsableNodes& room) const {
  bool has_its_own = shape.reservation.empty();
  for (const Reserved& reserved : reserved_) {
    const Reservation& reservation = reserved.reservation;
    if (reservation.end_at <= from) continue;
    if (shape.reservation.empty()) {
      if (reservation.start_at < until) keep_out(reserved, room);
    } else if (reservation.name == shape.reservation && reservation.start_at <= from) {
      keep_inside(reserved, room);
      has_its_own = true;
    }
  }
  if (!has_its_own) room.nodes.clear();
}

void Machine::keep_out(const Reserved& reserved, UsableNodes& room) const {
  for (const auto& [node, cpus] : reserved.reservation.parts) {
    if (cpus >= cluster_.nodes[node].capacity.cpus) {
      room.nodes.erase(node);
    } else {
      room.own_copy(node).cpus -= std::max(cpus - reserved.used_cpus[node], 0);
    }
  }
}

void Machine::keep_inside(const Reserved& reserved, UsableNodes& room) const {
  NodeSet inside(cluster_.nodes.size());
  for (const auto& [node, cpus] : reserved.reservation.parts) {
    inside.insert(node);
    if (cpus >= cluster_.nodes[node].capacity.cpus) continue;
    Tres& free = room.own_copy(node);
    free.cpus = std::min(free.cpus, cpus - reserved.used_cpus[node]);
  }
  room.nodes &= inside;
}

Time Machine::next_reservation_edge(Time after) const {
  Time next = never;
  for (const Reserved& reserved : reserved_) {
    for (const Time edge : {reserved.reservation.start_at, reserved.reservation.end_at}) {
      if (edge > after) next = std::min(next, edge);
    }
  }
  return next;
}

bool Machine::has_reservation_to_come(Time now) const {
  return std::ranges::any_of(
      reserved_, [now](const Reserved& reserved) { return reserved.reservation.start_at > now; });
}

bool Machine::has_reservation(std::string_view name) const {
  return std::ranges::any_of(
      reserved_, [name](const Reserved& reserved) { return reserved.reservation.name == name; });
}

Reservations Machine::reservations() const {
  Reservations all;
  for (const Reserved& reserved : reserved_) all.push_back(reserved.reservation);
  return all;
}

void Machine::add_reservation(Reservation reservation) {
  remove_reservation(reservation.name);
  reserved_.push_back({std::move(reservation), std::vector<std::int32_t>(cluster_.nodes.size())});
}

void Machine::remove_reservation(std::string_view name) {
  std::erase_if(reserved_, [name](const Reserved& one) { return one.reservation.name == name; });
}

bool Machine::forget_ended_reservations(Time now) {
  return std::erase_if(reserved_, [now](const Reserved& reserved) {
           return reserved.reservation.end_at <= now;
         }) > 0;
}

}  // namespace sjp::engine
