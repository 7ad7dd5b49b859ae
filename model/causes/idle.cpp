#include "model/causes/idle.hpp"

namespace sjp {
namespace {

/// Those nearest to running come first, so a cap is blamed only for what no other job wants.
constexpr std::array order_of_claims = {
    Cause::latency,  Cause::reserved, Cause::unexplained, Cause::constraint,  Cause::partition,
    Cause::memory,   Cause::gpus,     Cause::fragmented,  Cause::full,        Cause::outage,
    Cause::licenses, Cause::limit,    Cause::throttle,    Cause::never_starts};

const NodeSet& nodes_wanted(const PendingJobs& pending) {
  const auto& [cause, behind] = std::tie(pending.diagnosis.cause, pending.diagnosis.behind);
  if (cause == Cause::constraint) return pending.required->unconstrained.front().shape.nodes;
  for (const auto& in : pending.required->others) {
    if (cause == Cause::partition && behind == in->behind) return in->shape.nodes;
  }
  return pending.required->nodes;
}

ByCause idle_of(const Moment& moment, std::span<const PendingJobs> queue,
                std::int32_t Tres::* resource) {
  ByCause idle;
  std::vector<double> left(moment.sizes.size());
  NodeSet unclaimed(left.size());
  for (NodeIndex node = 0; node < left.size(); ++node) {
    if (moment.free[node].*resource <= 0 || moment.out.contains(node)) continue;
    left[node] = moment.free[node].*resource;
    unclaimed.insert(node);
  }
  if (unclaimed.empty()) return idle;
  const auto claim = [&](Cause cause, NodeIndex node, double amount) {
    amount = std::min(amount, left[node]);
    idle[cause] += amount;
    left[node] -= amount;
    if (left[node] == 0) unclaimed.erase(node);
    return amount;
  };
  for (const Reservation& one : moment.reservations) {
    if (!Period{one.start_at, one.end_at}.contains(moment.now)) continue;
    for (const auto& [node, cpus] : one.parts) {
      const bool is_whole = cpus >= moment.sizes[node].capacity.cpus;
      if (is_whole || resource == &Tres::cpus)
        claim(Cause::reserved, node, is_whole ? left[node] : cpus);
    }
  }
  for (const Cause cause : order_of_claims) {
    for (const PendingJobs& pending : queue) {
      if (pending.diagnosis.cause != cause) continue;
      double wanted = pending.jobs * pending.required->own.front().total.*resource;
      if (wanted <= 0) continue;
      nodes_wanted(pending).any_also_in(unclaimed, [&](NodeIndex node) {
        wanted -= claim(cause, node, wanted);
        return wanted <= 0;
      });
    }
  }
  idle[Cause::no_demand] = std::reduce(left.begin(), left.end());
  return idle;
}

}  // namespace

IdleByCause idle_by_cause(const Moment& moment, std::span<const PendingJobs> queue) {
  return {idle_of(moment, queue, &Tres::cpus), idle_of(moment, queue, &Tres::gpus)};
}

}  // namespace sjp
