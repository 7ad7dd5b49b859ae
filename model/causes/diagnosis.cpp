#include "model/causes/diagnosis.hpp"

#include "model/causes/het_jobs.hpp"
#include "model/causes/shortage.hpp"

namespace sjp {
namespace {

/// The nodes that a job may have now, whoever else waits.
struct Usable {
  NodeSet nodes;
  /// What took away the room that it would otherwise have.
  std::string_view taken_by;
};

void keep_to_reservation(const Moment& moment, const std::string& name, Usable& usable) {
  NodeSet inside(moment.sizes.size());
  bool is_in_force = false;
  for (const Reservation& one : moment.reservations) {
    if (one.name != name || !Period{one.start_at, one.end_at}.contains(moment.now)) continue;
    is_in_force = true;
    for (const Reservation::Part& part : one.parts) inside.insert(part.node);
  }
  usable.nodes &= inside;
  if (!is_in_force) usable.taken_by = moment.keep("the reservation " + name);
}

/// The setting by which the node's tenants keep the job off it, or nothing.
std::string fence_on(const Moment& moment, const PendingJobs& pending, const Requirements::In& in,
                     NodeIndex node) {
  const Partition& own = moment.cluster.partitions[in.partition];
  std::int64_t cpus = in.shape.least_cpus;
  for (const Tenant& tenant : moment.tenants[node]) {
    const Partition& theirs = moment.cluster.partitions[tenant.partition];
    if (tenant.user != pending.user && (own.exclusive_user || theirs.exclusive_user))
      return "ExclusiveUser=YES of the partition " + (own.exclusive_user ? own : theirs).name;
    if (tenant.partition == in.partition) cpus += tenant.held->cpus;
  }
  if (cpus <= own.max_cpus_per_node) return {};
  return "MaxCPUsPerNode=" + std::to_string(own.max_cpus_per_node) + " of the partition " +
         own.name;
}

Usable usable_by(const Moment& moment, const PendingJobs& pending) {
  const Requirements& required = *pending.required;
  Usable usable = {moment.open};
  const std::string& own = required.own.front().shape.reservation;
  if (!own.empty()) keep_to_reservation(moment, own, usable);
  if (moment.reservations.empty() && !moment.fences_nodes) return usable;
  bool has_room = fits_now(moment, required, usable.nodes);
  const auto blame = [&](const std::string& setting) {
    if (!has_room || fits_now(moment, required, usable.nodes)) return;
    has_room = false;
    usable.taken_by = moment.keep(setting);
  };
  for (const Reservation& one :
       moment.reservations.first(own.empty() ? moment.reservations.size() : 0)) {
    if (one.end_at <= moment.now || one.start_at >= moment.now + pending.limit_s) continue;
    for (const Reservation::Part& part : one.parts) usable.nodes.erase(part.node);
    blame("the reservation " + one.name);
  }
  if (!moment.fences_nodes || !has_room) return usable;
  std::string fence;
  required.nodes.for_each_also_in(usable.nodes, [&](NodeIndex node) {
    std::string here;
    for (const Requirements::In& in : required.own) {
      if (!in.shape.nodes.contains(node)) continue;
      here = fence_on(moment, pending, in, node);
      if (here.empty()) return;
    }
    usable.nodes.erase(node);
    fence = std::move(here);
  });
  blame(fence);
  return usable;
}

bool is_blocked(const PendingJobs& pending) {
  return pending.blocker && pending.blocker->cause != Cause::licenses;
}

/// Of a job that is blocked, it tells only whether there is room.
Diagnosis room_diagnosis(const Moment& moment, const PendingJobs& pending) {
  const Usable usable = usable_by(moment, pending);
  if (!usable.taken_by.empty()) return {Cause::reserved, usable.taken_by};
  if (fits_now(moment, *pending.required, usable.nodes)) return {Cause::latency};
  return is_blocked(pending) ? Diagnosis{Cause::full}
                             : what_is_short(moment, *pending.required, usable.nodes);
}

Diagnosis with_blocker(const PendingJobs& pending, const Diagnosis& of_room) {
  const bool has_room = of_room.cause == Cause::latency;
  if (!pending.blocker || (!has_room && !is_blocked(pending))) return of_room;
  Diagnosis diagnosis = *pending.blocker;
  diagnosis.has_room = has_room && diagnosis.cause == Cause::limit;
  return diagnosis;
}

}  // namespace

Diagnosis diagnosis_of(const Moment& moment, const PendingJobs& pending) {
  return with_blocker(pending, room_diagnosis(moment, pending));
}

Diagnosis diagnosis_of(const Moment& moment, const PendingJobs& pending, Rivals& rivals) {
  const Diagnosis alone = diagnosis_of(moment, pending);
  if (alone.cause != Cause::latency || pending.blocker) return alone;
  return rivals.diagnosis_of(moment, pending, usable_by(moment, pending).nodes);
}

Rivals diagnose(const Moment& moment, std::span<PendingJobs> queue) {
  Rivals rivals;
  std::vector<PendingJobs*> with_room;
  // Whether blocked, and all else that the room turns on.
  std::map<std::tuple<const Requirements*, bool, Seconds, std::uint32_t>, Diagnosis> known;
  for (PendingJobs& pending : queue) {
    const auto [found, is_new] = known.try_emplace(
        {pending.required, is_blocked(pending), moment.reservations.empty() ? 0 : pending.limit_s,
         moment.fences_nodes ? pending.user : 0});
    if (is_new) found->second = room_diagnosis(moment, pending);
    pending.diagnosis = with_blocker(pending, found->second);
  }
  hold_components_together(moment, queue);
  for (PendingJobs& pending : queue) {
    const Cause cause = pending.diagnosis.cause;
    if (is_blocked(pending) || cause == Cause::licenses) continue;
    cause == Cause::latency ? with_room.push_back(&pending) : rivals.add(pending);
  }
  // A job whose room is kept for another gets a later start too, and so keeps room from a third.
  std::ranges::stable_sort(with_room, {}, &PendingJobs::front);
  for (int round = 0; round < 2; ++round) {
    const auto is_settled = [&](PendingJobs* pending) {
      pending->diagnosis = rivals.diagnosis_of(moment, *pending, usable_by(moment, *pending).nodes);
      if (pending->diagnosis.cause == Cause::reserved) rivals.add(*pending);
      return pending->diagnosis.cause == Cause::reserved;
    };
    if (std::erase_if(with_room, is_settled) == 0) break;
  }
  return rivals;
}

}  // namespace sjp
