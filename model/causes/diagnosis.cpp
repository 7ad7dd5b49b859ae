#include "model/causes/diagnosis.hpp"

#include <unordered_map>

#include "model/causes/shortage.hpp"

namespace sjp {
namespace {

/// Those nearest to running come first, so a cap is blamed only for CPUs that no other job wants.
constexpr std::array order_of_claims = {
    Cause::latency,    Cause::reserved, Cause::partition, Cause::memory, Cause::gpus,
    Cause::fragmented, Cause::full,     Cause::licenses,  Cause::limit,  Cause::throttle};

bool is_in_force(const Reservation& reservation, Time now) {
  return reservation.start_at <= now && now < reservation.end_at;
}

Diagnosis within_own_reservation(const Moment& moment, const Requirements& required,
                                 const std::string& name) {
  for (const Reservation& reservation : moment.reservations) {
    if (reservation.name != name || !is_in_force(reservation, moment.now)) continue;
    NodeSet inside(moment.sizes.size());
    for (const Reservation::Part& part : reservation.parts) inside.insert(part.node);
    inside &= moment.open;
    return what_is_short(moment, required, inside);
  }
  return {Cause::reserved, name};
}

Diagnosis room_diagnosis(const Moment& moment, const Requirements& required, Seconds limit_s) {
  if (const std::string& own = required.own.front().shape.reservation; !own.empty())
    return within_own_reservation(moment, required, own);
  if (moment.reservations.empty()) return what_is_short(moment, required, moment.open);
  NodeSet usable = moment.open;
  const bool would_fit = fits_now(moment, required, usable);
  for (const Reservation& reservation : moment.reservations) {
    if (reservation.end_at <= moment.now || reservation.start_at >= moment.now + limit_s) continue;
    for (const Reservation::Part& part : reservation.parts) usable.erase(part.node);
    if (would_fit && !fits_now(moment, required, usable))
      return {Cause::reserved, reservation.name};
  }
  return what_is_short(moment, required, usable);
}

bool is_capped(const PendingJobs& pending) {
  return pending.blocker && pending.blocker->cause != Cause::licenses;
}

Diagnosis with_licence(const PendingJobs& pending, const Diagnosis& of_room) {
  return pending.blocker && of_room.cause == Cause::latency ? *pending.blocker : of_room;
}

const NodeSet& nodes_wanted(const Moment& moment, const PendingJobs& pending) {
  for (const Requirements::In& in : pending.required->others) {
    if (pending.diagnosis ==
        Diagnosis{Cause::partition, moment.cluster.partitions[in.partition].name})
      return in.shape.nodes;
  }
  return pending.required->nodes;
}

/// Each job claims as many idle CPUs of its nodes as it asks for.
ByCause idle_cpus(const Moment& moment, std::span<const PendingJobs> queue) {
  ByCause idle;
  std::vector<double> left(moment.sizes.size());
  NodeSet unclaimed = moment.open;
  unclaimed.for_each([&](NodeIndex node) { left[node] = moment.free[node].cpus; });
  const auto claim = [&](Cause cause, NodeIndex node, double cpus) {
    cpus = std::min(cpus, left[node]);
    idle[cause] += cpus;
    left[node] -= cpus;
    if (left[node] == 0) unclaimed.erase(node);
    return cpus;
  };
  for (const Reservation& reservation : moment.reservations) {
    if (!is_in_force(reservation, moment.now)) continue;
    for (const auto& [node, cpus] : reservation.parts) claim(Cause::reserved, node, cpus);
  }
  for (const Cause cause : order_of_claims) {
    for (const PendingJobs& pending : queue) {
      if (pending.diagnosis.cause != cause) continue;
      double wanted = pending.jobs * pending.required->own.front().total.cpus;
      nodes_wanted(moment, pending).any_also_in(unclaimed, [&](NodeIndex node) {
        wanted -= claim(cause, node, wanted);
        return wanted <= 0;
      });
    }
  }
  idle[Cause::no_demand] = std::reduce(left.begin(), left.end());
  return idle;
}

}  // namespace

Moment::Moment(const Cluster& whole)
    : cluster(whole), sizes(node_sizes(whole)), free(sizes.size()), open(sizes.size()) {}

std::string subject_text(const Diagnosis& diagnosis) {
  std::string subject(diagnosis.subject);
  if (subject.empty()) return subject;
  switch (diagnosis.cause) {
    case Cause::reserved:
      return "the reservation " + subject;
    case Cause::partition:
      return "free room in the partition " + subject;
    case Cause::memory:
      return "no " + subject + ", so a job that states no memory takes all of a node's";
    case Cause::licenses:
      return "the licence " + subject;
    default:
      return subject;
  }
}

Diagnosis diagnosis_of(const Moment& moment, const PendingJobs& pending) {
  if (is_capped(pending)) return *pending.blocker;
  return with_licence(pending, room_diagnosis(moment, *pending.required, pending.limit_s));
}

bool await_nodes(const Moment& moment, const PendingJobs& pending) {
  return !is_capped(pending) &&
         room_diagnosis(moment, *pending.required, pending.limit_s).cause != Cause::latency;
}

bool is_room_kept(const PendingJobs& pending, const NodeSet& awaited) {
  return !pending.are_new &&
         pending.required->nodes.any_also_in(awaited, [](NodeIndex) { return true; });
}

ByCause diagnose(const Moment& moment, std::span<PendingJobs> queue) {
  // The nodes that a job without room waits for, and that backfill therefore keeps.
  NodeSet awaited(moment.sizes.size());
  std::unordered_map<const Requirements*, Diagnosis> known;
  for (PendingJobs& pending : queue) {
    if (is_capped(pending)) {
      pending.diagnosis = *pending.blocker;
      continue;
    }
    const auto [found, is_new] = known.try_emplace(pending.required);
    if (is_new || !moment.reservations.empty())
      found->second = room_diagnosis(moment, *pending.required, pending.limit_s);
    pending.diagnosis = with_licence(pending, found->second);
    if (found->second.cause != Cause::latency) awaited |= pending.required->nodes;
  }
  for (PendingJobs& pending : queue) {
    if (pending.diagnosis.cause == Cause::latency && is_room_kept(pending, awaited))
      pending.diagnosis = {Cause::reserved};
  }
  return idle_cpus(moment, queue);
}

}  // namespace sjp
