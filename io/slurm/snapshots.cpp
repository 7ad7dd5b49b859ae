#include "io/slurm/snapshots.hpp"

#include <algorithm>
#include <utility>

#include "io/slurm/accounts.hpp"
#include "model/util/strings.hpp"

namespace sjp::slurm {
namespace {

constexpr ReadPlan everything = {.queue = true, .accounting = true};
constexpr std::uint16_t all_here = SHOW_ALL | SHOW_LOCAL;

JobsReply fetch_jobs(time_t held_since) {
  return fetch<JobsReply>("read the queue from slurmctld", [&](auto** reply) {
    return slurm_load_jobs(held_since, reply, all_here | SHOW_DETAIL);
  });
}

/// How long after a change to the queue backfill has made its plans.
Seconds planning_takes_s(const slurm_conf_t& conf) {
  constexpr std::string_view key = "bf_interval=";
  constexpr Seconds cycle_s = 3;
  Seconds interval_s = 30;
  for (const std::string& parameter : split(lower_case(text_of(conf.sched_params)))) {
    if (parameter.starts_with(key))
      interval_s = parse_number<std::int32_t>(parameter.substr(key.size())).value_or(30);
  }
  return text_of(conf.schedtype).ends_with("backfill") && interval_s > 0 ? interval_s + cycle_s
                                                                         : unlimited;
}

template <class Part>
void renew(std::shared_ptr<const Part>& held, Part fresh) {
  if (!held || *held != fresh) held = std::make_shared<const Part>(std::move(fresh));
}

}  // namespace

SnapshotReader::Replies SnapshotReader::ask(ReadPlan plan, const Stamps& held) const {
  Replies replies;
  if (plan.queue) replies.jobs = fetch_jobs(held.jobs);
  // Every time, since offering a partition that has since been closed gets a job rejected.
  replies.partitions = fetch<PartitionsReply>("read partitions from slurmctld", [&](auto** reply) {
    return slurm_load_partitions(held.partitions, reply, all_here);
  });
  if (plan.accounting || replies.partitions) replies.conf = fetch_conf(held.conf);
  if (plan.accounting) {
    const bool stored = has_slurmdbd(replies.conf ? *replies.conf : *conf_);
    replies.accounting = stored ? read_accounting() : Accounting{};
  }
  replies.reservations = fetch<ReservationsReply>(
      "read reservations from slurmctld",
      [&](auto** reply) { return slurm_load_reservations(held.reservations, reply); });
  // Last, so that any change to the positions by which the others name nodes shows here.
  replies.nodes = fetch<NodesReply>("read nodes from slurmctld", [&](auto** reply) {
    return slurm_load_node(held.nodes, reply, all_here | SHOW_DETAIL | SHOW_FUTURE);
  });
  const bool whole = replies.jobs && replies.partitions && replies.reservations && replies.nodes;
  if (held.nodes == 0 && !whole)
    fail("read the cluster from slurmctld", SLURM_UNEXPECTED_MSG_ERROR);
  return replies;
}

void SnapshotReader::take_in(Replies replies) {
  const bool reconfigured = replies.conf || replies.partitions;
  if (replies.conf) conf_ = std::move(replies.conf);
  if (replies.partitions) partitions_ = std::move(replies.partitions);
  stamps_.conf = conf_->last_update;
  stamps_.partitions = partitions_->last_update;
  if (reconfigured) renew(last_.cluster, cluster_of(*conf_, *partitions_, nodes_));
  if (replies.accounting) renew(last_.accounting, std::move(*replies.accounting));
  if (replies.reservations) {
    renew(last_.reservations, reservations_of(*replies.reservations, nodes_));
    stamps_.reservations =
        lacks_cores(*replies.reservations, nodes_) ? 0 : replies.reservations->last_update;
  }
  if (replies.jobs) {
    last_.queue = jobs_.queue_of(*replies.jobs, nodes_, last_.cluster->counts_memory, last_.queue);
    stamps_.jobs = replies.jobs->last_update;
  }
  if (replies.nodes) {
    renew(last_.nodes, states_of(*replies.nodes, nodes_));
    stamps_.nodes = replies.nodes->last_update;
  }
}

Snapshot SnapshotReader::read(ReadPlan plan, Time now) {
  // After a failure another controller may answer, and after a step back of the clock the same one
  // would answer "no change" for too long. Either way the old stamps mean nothing.
  Stamps held = std::exchange(stamps_, {});
  if (now < last_.nodes_read_at) held = {};
  if (held.nodes == 0) plan = everything;

  Replies replies = ask(plan, held);
  if (replies.nodes && !nodes_.matches(*replies.nodes)) {
    if (held.nodes != 0) replies = ask(plan = everything, {});
    nodes_ = NodeList(*replies.nodes);
  }
  // Backfill's plans do not count as a change, so a queue that has fallen quiet is read once more.
  const bool changed = replies.jobs != nullptr;
  if (plan.queue && !changed && now >= plans_made_at_) {
    replies.jobs = fetch_jobs(0);
    plans_made_at_ = never;
  }
  stamps_ = held;
  take_in(std::move(replies));
  if (changed) {
    const bool any_waits = std::ranges::any_of(last_.queue->jobs, [](const Job& job) {
      return job.state == JobState::pending && job.detail->eligible_at != never;
    });
    plans_made_at_ = any_waits ? now + planning_takes_s(*conf_) : never;
  }
  last_.nodes_read_at = now;
  if (plan.queue) last_.queue_read_at = now;
  return last_;
}

}  // namespace sjp::slurm
