#include "model/placement/place.hpp"

#include <algorithm>
#include <utility>
#include "model/placement/filter/filter.hpp"
#include "model/placement/select_partitions.hpp"
#include "model/slurm/mark_words.hpp"

namespace sjp {
namespace {

/// Rule `stale-table`. A stamp from the future means that a clock has jumped, and tells nothing.
bool is_stale(const Table& table, Time now) {
  const Settings& settings = table.site->settings;
  const auto older_than = [now](Time read_at, Seconds max_age_s) {
    return read_at < now - max_age_s || read_at > now + max_age_s;
  };
  return older_than(table.nodes_read_at, settings.pin.max_age_s) ||
         older_than(table.nodes_read_at, settings.cadence.policy_max_age_s) ||
         older_than(table.queue_read_at, settings.cadence.policy_max_age_s);
}

/// Table-dependent declines are taken over later (rule `take-over`), so the final ones go first.
bool turns_on_the_table(Decline reason) {
  return reason == Decline::none || reason == Decline::no_room || reason == Decline::no_usable_node;
}

std::string comment_with(const Request& request, Mark mark, bool in_words = false) {
  if (in_words) mark.says = words_for(mark);
  return to_string(Comment{.site_text = parse_comment(request.admin_comment).site_text,
                           .mark = std::move(mark)});
}

Placement explained(Placement placement, Explanation* explanation) {
  if (explanation != nullptr) {
    explanation->steps.push_back("The site's own rule applies: " +
                                 std::string(meaning_of(placement.decline)) + " (rule declines).");
  }
  return placement;
}

/// Rule `way-home`. Room that is there now tells nothing of a job that starts later.
bool keeps_home(const Site& site, const Request& request, const Eligibility& eligible,
                const Choice& choice, Time now) {
  return request.held || request.conditional || request.array || request.begin_at > now ||
         eligible.moving_loses_age || (!choice.has_room && !site.why_not_to_wait.empty());
}

void add_home(Choice& choice, const Eligibility& eligible) {
  const std::vector<PartitionIndex> chosen = std::exchange(choice.partitions, {});
  for (const EligiblePartition& option : eligible.options) {
    if (std::ranges::count(chosen, option.partition) +
            std::ranges::count(eligible.home, option.partition) >
        0) {
      choice.partitions.push_back(option.partition);
    }
  }
}

}  // namespace

Placement observed(const Request& request, const Settings& settings) {
  Placement placement = declined(request, Decline::observe);
  if (settings.general.mark_in_observe)
    placement.admin_comment =
        comment_with(request, {.skipped = Decline::observe, .asked = request.partitions});
  return placement;
}

Placement declined(const Request& request, Decline reason, bool in_words) {
  Placement placement{.decline = reason, .note = std::string(to_string(reason))};
  if (reason == Decline::error || reason == Decline::observe || reason == Decline::disabled) {
    return placement;
  }
  placement.admin_comment =
      comment_with(request, {.skipped = reason, .asked = request.partitions}, in_words);
  return placement;
}

Placement place_from(const HookView& hook, const Table& table, const Request& request, Time now,
                     Explanation* explanation) {
  const bool in_words = table.site->settings.general.mark_in_words;
  Eligibility eligible = eligibility_of(table, request, request.routed_to, now, explanation);
  if (turns_on_the_table(eligible.decline) && is_stale(table, now))
    eligible.decline = Decline::stale;
  if (eligible.decline != Decline::none)
    return explained(declined(request, eligible.decline, in_words), explanation);
  if (eligible.no_pin.empty()) eligible.no_pin = hook.no_pin;

  Choice choice = choose(table, hook.room, eligible, 0, now, explanation, hook.kept);
  Placement placement;
  if (choice.partitions.empty()) {
    placement = explained(declined(request, Decline::no_room, in_words), explanation);
  } else {
    const Site& site = *table.site;
    if (!choice.pins() && keeps_home(site, request, eligible, choice, now))
      add_home(choice, eligible);
    Mark mark = mark_of(table, eligible, choice, request.partitions, now);
    if (!std::ranges::is_permutation(eligible.home, choice.partitions))
      mark.was = partition_names(site, eligible.home);
    placement.partitions =
        partition_names(site, choice.pins() ? choice.pinned_in : choice.partitions);
    if (choice.pins()) placement.pin = site.cluster.nodes[choice.pick->node].name;
    placement.drops_user_nodes = eligible.drops_user_nodes;
    placement.note = to_string(mark);
    placement.admin_comment = comment_with(request, std::move(mark), in_words);
  }
  placement.size = choice.pins() ? choice.pick->need : eligible.size;
  placement.limit_s = eligible.limit_s;
  placement.has_room = choice.has_room;
  return placement;
}

Placement place(const Table& table, const Request& request, Time now, Explanation* explanation) {
  if (table.site && table.load) {
    return place_from({.room = table.load->room}, table, request, now, explanation);
  }
  const Decline reason = decline_of({request, {}, {}});
  return explained(declined(request, reason == Decline::none ? Decline::no_table : reason),
                   explanation);
}

Request applied(Request request, const Placement& placement) {
  if (placement.admin_comment) request.admin_comment = *placement.admin_comment;
  request.rule_follows = false;
  if (!request.routed_to.empty()) request.partitions = std::exchange(request.routed_to, {});
  if (!placement.placed()) return request;
  request.partitions = placement.partitions;
  if (placement.drops_user_nodes) {
    request.nodelist.clear();
    request.exclude.clear();
  }
  if (!placement.pin.empty()) request.nodelist = {placement.pin};
  return request;
}

}  // namespace sjp
