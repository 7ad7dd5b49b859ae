// Caps that hold fewer jobs: a higher one, one on run minutes, and one less of two that are alike.
#include <fmt/core.h>
#include <algorithm>
#include <cmath>

#include "model/lending/twins.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/advice/binding_caps.hpp"
#include "sim/lab/change/conf_text.hpp"

namespace sjp {
namespace {

/// Earlier releases store such a cap, and slurmctld ignores it.
constexpr SlurmVersion first_with_run_minutes = {24, 11};

AdviceCandidate for_caps(std::string name, std::string title, Burden burden, Change change) {
  return {.name = std::move(name),
          .title = std::move(title),
          .cures = {Cause::limit},
          .burden = burden,
          .change = std::move(change),
          .knobs = {"caps"}};
}

void propose_doubling(const std::vector<BindingCap>& caps, AdviceCandidates& all) {
  Change change;
  Names doubled;
  for (BindingCap cap : caps) {
    // A QOS's limit on all its jobs is often what a group has paid for.
    if (cap.qos != nullptr
            ? !is_lifted(cap.limit)
            : cap.limit.scope != TresLimit::Scope::group || !cap.association->user.empty())
      continue;
    doubled.push_back(cap.words());
    cap.limit.most *= 2;
    change += {cap.qos != nullptr ? cap_edit(EditOf::qos, cap.qos->name, cap.limit)
                                  : cap_edit(EditOf::account, cap.association->account, cap.limit)};
  }
  if (doubled.empty()) return;
  const std::string more =
      doubled.size() > 1 ? ", and " + counted(std::ssize(doubled) - 1, "other cap") : "";
  all.push_back(for_caps("higher-cap", "Double " + doubled[0] + more, Burden::caps, change));
}

/// As many CPU-minutes as the cap's number of usual jobs ask for, and twice those of the largest.
/// Nothing if a job has no time limit.
std::optional<std::int64_t> run_minutes_for(const SiteToday& site, const BindingCap& cap) {
  double sum = 0;
  double jobs = 0;
  double largest = 0;
  const Partition* const first = site.today.conf.cluster.partitions.data();
  const bool is_of_a_partition =
      std::ranges::count(site.today.conf.cluster.partitions, cap.qos->name, &Partition::qos) > 0;
  for (const TraceJob& job : site.trace.jobs) {
    const std::string_view qos =
        job.qos == 0 ? std::string_view("normal") : site.trace.text(job.qos);
    if (!is_of_a_partition && !equal_ignoring_case(qos, cap.qos->name)) continue;
    const Seconds limit_s = job.limit_s > 0 ? job.limit_s : first->max_time_s;
    if (limit_s >= unlimited) return std::nullopt;
    const double minutes = job.asked.cpus * static_cast<double>(divided_up(limit_s, minute_s));
    sum += minutes;
    largest = std::max(largest, minutes);
    ++jobs;
  }
  if (jobs == 0) return std::nullopt;
  const double minutes = std::max(cap.qos->usage_factor, 1.0) *
                         std::max(static_cast<double>(cap.limit.most) * sum / jobs, 2 * largest);
  return minutes < no_cap ? std::optional(std::llround(minutes)) : std::nullopt;
}

void propose_run_minutes(const SiteToday& site, const std::vector<BindingCap>& caps,
                         AdviceCandidates& all) {
  const bool knows_version = value_in(cluster_pairs(site.conf), "SLURM_VERSION").has_value();
  if (knows_version && site.today.conf.cluster.version < first_with_run_minutes) return;
  const auto cap = std::ranges::find_if(caps, [](const BindingCap& one) {
    return one.qos != nullptr && one.limit.tres == "jobs" && is_lifted(one.limit);
  });
  const auto minutes = cap != caps.end() ? run_minutes_for(site, *cap) : std::nullopt;
  if (!minutes) return;
  const TresLimit::Scope scope = cap->limit.scope;
  AdviceCandidate& candidate = all.emplace_back(for_caps(
      "run-minutes", fmt::format("Cap run minutes in place of {}", cap->words()), Burden::new_cap,
      {cap_edit(EditOf::qos, cap->qos->name, {scope, "cpu", true, *minutes}),
       cap_edit(EditOf::qos, cap->qos->name, {scope, "jobs", false, no_cap})}));
  candidate.notes = {
      fmt::format("Tell the users first: a job whose CPUs times its time limit come "
                  "to over {} minutes would never start. None came near that.",
                  grouped(*minutes))};
  if (!knows_version)
    candidate.notes.emplace_back("This needs Slurm 24.11 or later. Earlier ones ignore the cap.");
}

}  // namespace

void propose_caps(const SiteToday& site, AdviceCandidates& all) {
  if (!site.suffers_from({Cause::limit})) return;
  const std::vector<BindingCap> caps = binding_caps(site);
  propose_doubling(caps, all);
  propose_run_minutes(site, caps, all);
  if (const std::optional<RepeatedCap> repeat = repeated_cap(site)) {
    all.push_back(for_caps("repeated-cap",
                           "Move " + repeat->cap.words() + " to the jobs' own QOS that lack it",
                           Burden::caps, repeat->change));
  }
}

Names remarks_on_caps(const SiteToday& site) {
  Names sentences;
  if (const std::optional<RepeatedCap> repeat = repeated_cap(site)) {
    sentences.push_back(
        fmt::format("The cap {} repeats one of the QOS {}.", repeat->cap.words(), repeat->repeats));
  }
  if (site.why.limit_beside_room_s < 0.1 * site.why.wait_s[Cause::limit])
    sentences.emplace_back("There was seldom room beside the cap, so no easing of it can help.");
  return sentences;
}

}  // namespace sjp
