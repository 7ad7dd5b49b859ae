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

Diagnosis within_own_reservation(const Moment& moment, const Need& need, const std::string& name) {
  for (const Reservation& reservation : moment.reservations) {
    if (reservation.name != name || !is_in_force(reservation, moment.now)) continue;
    NodeSet inside(moment.sizes.size());
    for (const Reservation::Part& part : reservation.parts) inside.insert(part.node);
    inside &= moment.open;
    return what_is_short(moment, need, inside);
  }
  return {Cause::reserved, name};
}

Diagnosis room_diagnosis(const Moment& moment, const Need& need, Seconds limit_s) {
  if (const std::string& own = need.own.front().shape.reservation; !own.empty())
    return within_own_reservation(moment, need, own);
  if (moment.reservations.empty()) return what_is_short(moment, need, moment.open);
  NodeSet usable = moment.open;
  const bool would_fit = fits_now(moment, need, usable);
  for (const Reservation& reservation : moment.reservations) {
    if (reservation.end_at <= moment.now || reservation.start_at >= moment.now + limit_s) continue;
    for (const Reservation::Part& part : reservation.parts) usable.erase(part.node);
    if (would_fit && !fits_now(moment, need, usable)) return {Cause::reserved, reservation.name};
  }
  return what_is_short(moment, need, usable);
}

bool is_capped(const Waiters& waiters) {
  return waiters.held && waiters.held->cause != Cause::licenses;
}

Diagnosis with_licence(const Waiters& waiters, const Diagnosis& of_room) {
  return waiters.held && of_room.cause == Cause::latency ? *waiters.held : of_room;
}

const NodeSet& nodes_wanted(const Moment& moment, const Waiters& waiters) {
  for (const Need::In& in : waiters.need->others) {
    if (waiters.diagnosis ==
        Diagnosis{Cause::partition, moment.cluster.partitions[in.partition].name})
      return in.shape.nodes;
  }
  return waiters.need->nodes;
}

/// Each job claims as many idle CPUs of its nodes as it asks for.
ByCause idle_cpus(const Moment& moment, std::span<const Waiters> queue) {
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
    for (const Waiters& waiters : queue) {
      if (waiters.diagnosis.cause != cause) continue;
      double wanted = waiters.jobs * waiters.need->own.front().total.cpus;
      nodes_wanted(moment, waiters).any_also_in(unclaimed, [&](NodeIndex node) {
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

Diagnosis diagnosis_of(const Moment& moment, const Waiters& waiters) {
  if (is_capped(waiters)) return *waiters.held;
  return with_licence(waiters, room_diagnosis(moment, *waiters.need, waiters.limit_s));
}

ByCause diagnose(const Moment& moment, std::span<Waiters> queue) {
  // The nodes that a job without room waits for, and that backfill therefore keeps.
  NodeSet awaited(moment.sizes.size());
  std::unordered_map<const Need*, Diagnosis> known;
  for (Waiters& waiters : queue) {
    if (is_capped(waiters)) {
      waiters.diagnosis = *waiters.held;
      continue;
    }
    const auto [found, is_new] = known.try_emplace(waiters.need);
    if (is_new || !moment.reservations.empty())
      found->second = room_diagnosis(moment, *waiters.need, waiters.limit_s);
    waiters.diagnosis = with_licence(waiters, found->second);
    if (found->second.cause != Cause::latency) awaited |= waiters.need->nodes;
  }
  for (Waiters& waiters : queue) {
    if (waiters.diagnosis.cause == Cause::latency && !waiters.are_new &&
        waiters.need->nodes.any_also_in(awaited, [](NodeIndex) { return true; }))
      waiters.diagnosis = {Cause::reserved};
  }
  return idle_cpus(moment, queue);
}

}  // namespace sjp
