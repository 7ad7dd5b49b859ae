// The nodes as the schedulers see them: free space, condition and reservations.
#pragma once

#include "model/slurm/snapshot.hpp"
#include "sim/engine/select/tenancy.hpp"

namespace sjp::engine {

class Machine {
 public:
  explicit Machine(const Cluster& cluster);

  [[nodiscard]] const Cluster& cluster() const { return cluster_; }
  [[nodiscard]] const Allocations& allocations() const { return allocations_; }
  [[nodiscard]] const NodeSet& available() const { return available_; }
  [[nodiscard]] const NodeSet& partition_nodes(PartitionIndex partition) const {
    return partition_nodes_[partition];
  }
  [[nodiscard]] const Tenancy& tenancy() const { return tenancy_; }
  /// No node is unavailable, there is no reservation, and any job may have what is free.
  [[nodiscard]] bool is_all_in_use() const {
    return unavailable_ == 0 && reserved_.empty() && !tenancy_.matters();
  }
  [[nodiscard]] NodeCondition condition(NodeIndex node) const { return conditions_[node]; }
  /// Lower goes first: `Weight`, after which a node that is asleep comes behind all that are up.
  [[nodiscard]] std::uint64_t weight(NodeIndex node) const { return weights_[node]; }
  /// The nodes of each weight, lowest first.
  [[nodiscard]] const std::vector<NodeSet>& weight_classes() const { return weight_classes_; }
  [[nodiscard]] Reservations reservations() const;
  [[nodiscard]] bool has_reservation(std::string_view name) const;

  /// What a job of that shape may use if it runs from `from` to `until`.
  void find_room(const Shape& shape, Time from, Time until, UsableNodes& room) const {
    room.nodes.assign_both(shape.nodes, available_);
    room.free = allocations_.free();
    room.allowance = nullptr;
    if (!reserved_.empty() || !shape.reservation.empty()) narrow(shape, from, until, room);
  }
  /// The same for a job of that user and partition, beside those that run now.
  void find_room(const Shape& shape, UserInPartition tenant, Time from, Time until,
                 UsableNodes& room) const {
    find_room(shape, from, until, room);
    if (tenancy_.matters()) tenancy_.narrow(tenant, shape, room);
  }
  /// The next time after `after` at which a reservation begins or ends, or `never`.
  [[nodiscard]] Time next_reservation_edge(Time after) const;
  [[nodiscard]] bool has_reservation_to_come(Time now) const;

  void hold(HoldKey key, Time until, std::span<const NodeAllocation> shares,
            std::string_view reservation, UserInPartition tenant = {});
  void release(HoldKey key, Time until, std::string_view reservation, UserInPartition tenant = {});
  void set_condition(NodeIndex node, NodeCondition condition);
  /// Replaces one of the same name.
  void add_reservation(Reservation reservation);
  void remove_reservation(std::string_view name);
  /// Returns whether there were any.
  bool forget_ended_reservations(Time now);

 private:
  struct Reserved {
    Reservation reservation;
    /// By node: the CPUs of its own jobs.
    std::vector<std::int32_t> used_cpus;
  };

  void narrow(const Shape& shape, Time from, Time until, UsableNodes& room) const;
  void keep_out(const Reserved& reserved, UsableNodes& room) const;
  void keep_inside(const Reserved& reserved, UsableNodes& room) const;
  void count_use(std::string_view reservation, std::span<const NodeAllocation> shares,
                 std::int32_t sign);
  void sort_by_weight();

  const Cluster& cluster_;
  Allocations allocations_;
  Tenancy tenancy_;
  NodeSet available_;
  std::int32_t unavailable_ = 0;
  std::vector<NodeSet> partition_nodes_;
  std::vector<NodeCondition> conditions_;
  std::vector<std::uint64_t> weights_;
  std::vector<NodeSet> weight_classes_;
  std::vector<Reserved> reserved_;
};

}  // namespace sjp::engine
