// Parameters of the schedulers.
#include <fmt/core.h>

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

void propose_windows(const SiteToday& site, AdviceCandidates& all) {
  const SchedulerPolicy& policy = site.today.conf.scheduler;
  Seconds longest_s = day_s;
  for (const TraceJob& job : site.trace.jobs)
    longest_s = std::max(longest_s, std::min(job.limit_s, longest_window_s));
  for (const Seconds window_s :
       {2 * hour_s, 8 * hour_s, day_s, divided_up(longest_s, day_s) * day_s}) {
    all.push_back(
        {.title = fmt::format("Have backfill keep room {} ahead, not {}", span_words(window_s),
                              span_words(policy.bf_window_s)),
         .knob = "reserving",
         .change = {{EditOf::scheduler, "bf_window", std::to_string(window_s / minute_s)}}});
  }
  for (const Seconds age_s : {6 * hour_s, day_s}) {
    all.push_back(
        {.title = "Have backfill keep room only for jobs that have waited " + span_words(age_s),
         .knob = "reserving",
         .change = {{EditOf::scheduler, "bf_min_age_reserve", std::to_string(age_s)}}});
  }
}

}  // namespace

void propose_backfill(const SiteToday& site, AdviceCandidates& all) {
  const SchedulerPolicy& policy = site.today.conf.scheduler;
  if (site.today.scheduler != SchedulerKind::slurm) return;
  const auto propose = [&all](std::string title, const char* key, const char* value) {
    all.push_back(
        {.title = std::move(title), .knob = key, .change = {{EditOf::scheduler, key, value}}});
  };
  if (!policy.backfill) {
    all.push_back(
        {.title = "Turn backfill on", .knob = "backfill", .change = {Edit::backfill(true)}});
    return;
  }
  if (site.suffers_from({Cause::latency}) && policy.bf_interval_s > 15)
    propose("Run backfill every 15 seconds", "bf_interval", "15");
  if (site.suffers_from({Cause::latency, Cause::reserved})) {
    if (policy.bf_max_job_test < 3000)
      propose("Have backfill look at 3,000 jobs in each cycle", "bf_max_job_test", "3000");
    if (policy.bf_max_job_user == 0)
      propose("Have backfill look at only 20 jobs of each user", "bf_max_job_user", "20");
  }
  if (!site.lacks_room()) return;
  propose_windows(site, all);
  propose("Have backfill keep room on busy nodes before idle ones", "bf_busy_nodes", "yes");
  if (site.today.conf.cluster.partitions.size() > 1)
    propose("Have backfill keep room for a job in only one of its partitions",
            "bf_one_resv_per_job", "yes");
}

}  // namespace sjp
