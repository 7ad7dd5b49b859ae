#include "model/pending/starvation.hpp"

#include <algorithm>

#include "model/edit/job_edit.hpp"
#include "model/placement/eligibility.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// A quick test that spares most of a long queue the full one.
bool might_gain(const Request& request, const Site& site) {
  if (request.partitions.size() == site.partitions.size()) return false;
  const Tres need = least_need(request, site.cluster);
  const auto is_big_enough = [&](const NodeKind& kind) {
    return site.cluster.nodes[kind.example].capacity.covers(need);
  };
  for (PartitionIndex index = 0; index < site.partitions.size(); ++index) {
    const PartitionFacts& partition = site.partitions[index];
    if (partition.managed && std::ranges::any_of(partition.kinds, is_big_enough) &&
        !contains(request.partitions, site.cluster.partitions[index].name)) {
      return true;
    }
  }
  return false;
}

bool may_starve(const Job& job, const Site& site) {
  const bool for_room = job.reason == Reason::resources || job.reason == Reason::priority;
  const bool for_node = job.reason == Reason::node_unavailable || job.reason == Reason::none;
  if (job.state != JobState::pending || !(for_room || for_node)) return false;
  const JobDetail& detail = *job.detail;
  if (detail.request.gpus > 0) return false;
  const bool waits = detail.request.nodelist.empty() ? for_room && might_gain(detail.request, site)
                                                     : detail.mark.eta_s.has_value();
  return waits && detail.mark.skipped == Decline::none && detail.mark.widened.empty() &&
         !detail.mark.empty();
}

/// Nothing if the job would gain nothing.
std::optional<JobEdit> widening(const Job& job, const Table& table, Time now) {
  const Site& site = *table.site;
  Names partitions = unpinned_partitions(job);
  const std::size_t had = partitions.size();
  const Eligibility eligible = eligibility_of(table, as_submitted(job, site), partitions, now);
  for (const EligiblePartition& option : eligible.options) {
    const std::string& name = site.cluster.partitions[option.partition].name;
    if (!eligible.moving_loses_age && !contains(partitions, name)) partitions.push_back(name);
  }
  if (partitions.size() == had && !our_pin(job)) return std::nullopt;
  JobEdit edit(job);
  edit.remember_origin();
  if (our_pin(job)) edit.release_pin();
  edit.mark.widened = partitions;
  edit.fields.partitions = std::move(partitions);
  return edit;
}

}  // namespace

ChangeSet widen_starved(const Snapshot& snapshot, const Table& table, Time now) {
  const Site& site = *table.site;
  ChangeSet plan;
  if (!site.settings.starvation.enabled) return plan;
  const auto managed = std::ranges::count(site.partitions, true, &PartitionFacts::managed);
  if (managed < 2 && !site.settings.pin.wait_for_room) return plan;

  std::size_t splits_left = max_splits;
  for (const Job& job : snapshot.queue->jobs.waiting()) {
    if (!may_starve(job, site)) continue;
    const Time due_at = std::max(starves_at(job, site), settles_at(job, site.settings));
    if (due_at > now) {
      plan.look_again_at = std::min(plan.look_again_at, due_at);
      continue;
    }
    const auto edit = is_as_we_left_it(job) ? widening(job, table, now) : std::nullopt;
    if (!edit) continue;
    const auto waited_s = static_cast<double>(now - job.detail->eligible_at);
    const std::string why =
        "widened to " + join(edit->fields.partitions) + " after waiting " + duration_text(waited_s);
    for (const JobId id : ids_of(job, splits_left)) {
      plan.changes.push_back(edit->finish(id, ChangeKind::widen, why, now));
      if (id != job.id) --splits_left;
    }
  }
  return plan;
}

}  // namespace sjp
