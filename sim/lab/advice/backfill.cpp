// Parameters of the schedulers.
#include <fmt/core.h>
#include <algorithm>

#include "model/util/format.hpp"
#include "sim/lab/advice/candidates.hpp"

namespace sjp {
namespace {

/// Slurm's own most.
constexpr Seconds longest_window_s = 30 * day_s;

std::string span_words(Seconds length_s) {
  return length_s % day_s == 0 ? counted(length_s / day_s, "day")
                               : counted(divided_up(length_s, hour_s), "hour");
}

Edit parameter(const std::string& key, std::int64_t value) {
  return {EditOf::scheduler, key, std::to_string(value)};
}

/// For a change that makes each cycle longer. The replay takes a cycle to cost nothing, and a real
/// one that is interrupted starts afresh unless it has `bf_continue`.
void mind_the_cycle(AdviceCandidate& candidate) {
  candidate.change += {{EditOf::scheduler, "bf_continue", "yes"}};
  candidate.notes = {
      "This makes backfill work harder. Under \"Backfilling stats\", sdiag gives its mean cycle in "
      "microseconds. Make the change only if that is under a tenth of bf_interval."};
}

void propose_windows(const SiteToday& site, AdviceCandidates& all) {
  const SchedulerPolicy& policy = site.today.conf.scheduler;
  Seconds longest_s = day_s;
  for (const TraceJob& job : site.trace.jobs)
    longest_s = std::max(longest_s, std::min(job.limit_s, longest_window_s));
  for (const Seconds window_s : {4 * hour_s, divided_up(longest_s, day_s) * day_s}) {
    AdviceCandidate& candidate = all.emplace_back(
        AdviceCandidate{.name = "reserving",
                        .title = fmt::format("Have backfill keep room {} ahead, not {}",
                                             span_words(window_s), span_words(policy.bf_window_s)),
                        .change = {parameter("bf_window", window_s / minute_s)}});
    if (window_s <= policy.bf_window_s) continue;
    // The plan keeps its number of slots, which is what a cycle's cost turns on.
    const Seconds slot_s = divided_up(policy.bf_resolution_s * window_s, policy.bf_window_s);
    candidate.change += {parameter("bf_resolution", std::min(slot_s, hour_s))};
    mind_the_cycle(candidate);
  }
  constexpr Seconds age_s = 6 * hour_s;
  all.push_back(
      {.name = "reserving",
       .title = "Have backfill keep room only for jobs that have waited " + span_words(age_s),
       .change = {parameter("bf_min_age_reserve", age_s)}});
}

/// The limits on the jobs that a cycle looks at, where `why` found one behind the waiting.
void propose_depth(const SiteToday& site, AdviceCandidates& all) {
  const SchedulerPolicy& policy = site.today.conf.scheduler;
  const auto depths = std::to_array<std::pair<std::string, std::int32_t>>(
      {{"bf_max_job_assoc", policy.bf_max_job_assoc},
       {"bf_max_job_user", policy.bf_max_job_user},
       {"bf_max_job_user_part", policy.bf_max_job_user_part},
       {"bf_max_job_part", policy.bf_max_job_part},
       {"bf_max_job_test", policy.bf_max_job_test}});
  for (const auto& [key, most] : depths) {
    const std::string setting = fmt::format("{}={}", key, most);
    const auto row = site.why.behind.lower_bound(setting + ",");
    if (row == site.why.behind.end() || !row->first.starts_with(setting + ",") ||
        row->second.total() < 0.01 * site.why.wait_s.total())
      continue;
    const std::int64_t raised = std::max<std::int64_t>(std::int64_t{5} * most, 50);
    mind_the_cycle(all.emplace_back(AdviceCandidate{
        .name = "backfill-depth",
        .title =
            fmt::format("Raise {} to {}, so that backfill comes to more jobs", setting, raised),
        .cures = {Cause::latency},
        .change = {parameter(key, raised)}}));
    // One user's flood is better kept out than looked at.
    if (key == "bf_max_job_test" && policy.bf_max_job_user == 0 && policy.bf_max_job_assoc == 0) {
      all.push_back({.name = "backfill-depth",
                     .title = "Have backfill look at only 20 jobs of each user",
                     .cures = {Cause::latency},
                     .change = {parameter("bf_max_job_user", 20)}});
    }
  }
}

}  // namespace

void propose_backfill(const SiteToday& site, AdviceCandidates& all) {
  const SchedulerPolicy& policy = site.today.conf.scheduler;
  if (site.today.scheduler != SchedulerKind::slurm) return;
  if (!policy.backfill) {
    all.push_back(
        {.name = "backfill", .title = "Turn backfill on", .change = {Edit::backfill(true)}});
    return;
  }
  propose_depth(site, all);
  if (const Seconds usual_s = SchedulerPolicy().bf_interval_s;
      site.suffers_from({Cause::latency}) && policy.bf_interval_s > usual_s) {
    mind_the_cycle(all.emplace_back(
        AdviceCandidate{.name = "backfill-interval",
                        .title = fmt::format("Run backfill every {} seconds", usual_s),
                        .cures = {Cause::latency},
                        .change = {parameter("bf_interval", usual_s)}}));
  }
  if (!site.lacks_room()) return;
  propose_windows(site, all);
  if (!site.suffers_from({Cause::reserved})) return;
  const auto propose_flag = [&all](const char* name, const char* title, const char* key) {
    all.push_back({.name = name, .title = title, .change = {{EditOf::scheduler, key, "yes"}}});
  };
  propose_flag("busy-nodes", "Have backfill keep room on busy nodes before idle ones",
               "bf_busy_nodes");
  if (site.today.conf.cluster.partitions.size() > 1)
    propose_flag("one-plan", "Have backfill keep room for a job in only one of its partitions",
                 "bf_one_resv_per_job");
}

}  // namespace sjp
