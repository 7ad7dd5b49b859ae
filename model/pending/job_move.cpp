#include "model/pending/job_move.hpp"

#include "model/util/strings.hpp"

namespace sjp {
namespace {

bool may_take_over(const Job& job, const PolicySettings& policy) {
  const Mark& mark = job.detail->mark;
  const bool for_now = mark.skipped == Decline::no_room || mark.skipped == Decline::stale ||
                       mark.skipped == Decline::site_rule || mark.skipped == Decline::no_table;
  return for_now && mark.is_tended() && !mark.qos &&
         (job.detail->request.nodelist.empty() || policy.user_nodes == UserChoice::ignore);
}

}  // namespace

bool waits_for_room(const Job& job) {
  const bool for_node = job.reason == Reason::node_unavailable && our_pin(job);
  return job.state == JobState::pending &&
         (job.reason == Reason::none || job.reason == Reason::resources ||
          job.reason == Reason::priority || for_node);
}

bool may_move(const Job& job, const PolicySettings& policy) {
  return may_take_over(job, policy) || is_as_we_left_it(job);
}

Eligibility eligibility_of_queued(const Table& table, const Job& job, Time now) {
  Request request = as_submitted(job, *table.site);
  request.array = false;
  // The mark of a pinned job may name a partition that has since been deleted.
  Names partitions = unpinned_partitions(job);
  std::erase_if(partitions,
                [&](const auto& name) { return !table.site->cluster.find_partition(name); });
  return eligibility_of(table, request,
                        partitions.empty() ? job.detail->request.partitions : partitions, now);
}

Names partitions_under(const Site& site, const Choice& choice) {
  return partition_names(site, choice.pins() ? choice.pinned_in : choice.partitions);
}

JobChange move_of(const Table& table, const Job& job, JobId id, const Eligibility& eligible,
                  const Choice& choice, Time now) {
  const Site& site = *table.site;
  JobEdit edit(job);
  edit.remember_origin();
  const Mark old = edit.mark;
  edit.mark = mark_of(table, eligible, choice, old.asked, now);
  edit.fields.partitions = partitions_under(site, choice);
  edit.fields.nodelist.clear();
  if (choice.pins()) edit.fields.nodelist = {site.cluster.nodes[choice.pick->node].name};
  if (eligible.drops_user_nodes) edit.fields.exclude.clear();

  const std::string from(our_pin(job).value_or(join(job.detail->request.partitions)));
  const std::string to = join(choice.pins() ? edit.fields.nodelist : edit.fields.partitions);
  edit.mark.moved = from + ">" + to;
  edit.mark.was = old.was;
  edit.mark.is_back = old.is_back;
  edit.mark.unflexed = old.unflexed;
  edit.mark.released = old.released;
  if (!old.widened.empty()) edit.mark.widened = edit.fields.partitions;
  if (choice.pins() && job.detail->restarts > 0) edit.mark.restarts = job.detail->restarts;
  const std::string_view has = choice.has_room ? ", which has room" : ", to wait for room";
  const std::string what = from == to ? "kept on " + to : "moved from " + from + " to " + to;
  return edit.finish(id, ChangeKind::move, what + std::string(has), now);
}

JobChange release_of(const Job& job, std::string_view why, Time now) {
  JobEdit edit(job);
  const std::string text = "released from " + edit.mark.pin + ": " + std::string(why);
  edit.release_pin();
  return edit.finish(job.id, ChangeKind::release, text, now);
}

}  // namespace sjp
