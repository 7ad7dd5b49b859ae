#include "sim/engine/select/tenancy.hpp"

namespace sjp::engine {

Tenancy::Tenancy(const Cluster& cluster) : cluster_(cluster) {
  for (const Partition& partition : cluster.partitions) {
    keeps_users_apart_ = keeps_users_apart_ || partition.exclusive_user;
    CpuAllowance& allowance = allowances_.emplace_back();
    if (std::ranges::none_of(partition.nodes, [&](NodeIndex node) {
          return cluster.nodes[node].capacity.cpus > partition.max_cpus_per_node;
        }))
      continue;
    allowance.left.assign(cluster.nodes.size(), partition.max_cpus_per_node);
    caps_cpus_ = true;
  }
  if (keeps_users_apart_) users_.resize(cluster.nodes.size());
}

void Tenancy::count(HoldKey key, UserInPartition tenant, std::span<const NodeAllocation> shares,
                    std::int32_t sign) {
  if (CpuAllowance& allowance = allowances_[tenant.partition]; !allowance.left.empty()) {
    if (key >= allowance.holds.size()) allowance.holds.resize(key + 1);
    allowance.holds[key] = sign > 0;
    for (const auto& [node, held] : shares) allowance.left[node] -= sign * held.cpus;
  }
  if (!keeps_users_apart_) return;
  for (const NodeAllocation& share : shares) {
    Users& users = users_[share.node];
    users.jobs[tenant.user] += sign;
    if (users.jobs[tenant.user] == 0) users.jobs.erase(tenant.user);
    if (cluster_.partitions[tenant.partition].exclusive_user) users.exclusive_jobs += sign;
  }
}

void Tenancy::narrow(UserInPartition tenant, const Shape& shape, UsableNodes& room) const {
  if (keeps_users_apart_) {
    const bool is_exclusive = cluster_.partitions[tenant.partition].exclusive_user;
    shape.nodes.for_each([&](NodeIndex node) {
      const Users& users = users_[node];
      if ((is_exclusive || users.exclusive_jobs > 0) &&
          users.jobs.size() > users.jobs.count(tenant.user))
        room.nodes.erase(node);
    });
  }
  const CpuAllowance& allowance = allowances_[tenant.partition];
  if (allowance.left.empty() || shape.exclusive) return;
  room.allowance = &allowance;
  room.nodes.for_each([&](NodeIndex node) {
    if (room.free[node].cpus > allowance.left[node])
      room.own_copy(node).cpus = allowance.left[node];
  });
}

}  // namespace sjp::engine
