#include "model/pending/gather/stand_aside.hpp"

#include <algorithm>

namespace sjp {
namespace {

/// What a stop can release in its 80 s, at under half the slowest pace that has been measured.
constexpr std::int32_t most_releasable = 1500;
/// While nothing is known of how long the jobs run: a few seconds' worth of updates.
constexpr std::int32_t most_untried = 20;

/// As long as Slurm shows a job that has ended, by default.
constexpr Seconds lately_s = 5 * minute_s;
/// Of the cluster's CPU time.
constexpr double most_loss = 0.02;

constexpr std::string_view for_short_jobs =
    "jobs are so short that CPUs would stand idle between them";

struct Turnover {
  std::int64_t running_cpus = 0;
  /// Of jobs that started lately: those that still run, and those that have ended already.
  std::int64_t young_cpus = 0;
  std::int64_t ended_cpus = 0;
};

Turnover turnover_of(const Queue& queue, const Cluster& cluster, Time now) {
  Turnover turnover;
  for (const Job& job : queue.jobs) {
    if (job.state == JobState::pending) continue;
    const JobDetail& detail = *job.detail;
    const bool is_young = detail.start_at > now - lately_s;
    if (job.state == JobState::ended && is_young)
      turnover.ended_cpus += least_need(detail.request, cluster).cpus;
    for (const NodeAllocation& share : detail.shares) {
      turnover.running_cpus += share.held.cpus;
      turnover.young_cpus += is_young ? share.held.cpus : 0;
    }
  }
  return turnover;
}

}  // namespace

void weigh_risks(QueuePlan& plan, const QueuePlan* previous) {
  const Site& site = *plan.site;
  plan.aside = site.why_not_to_wait;
  if (!plan.aside.empty()) return;

  const Time now = plan.snapshot.queue_read_at;
  const Turnover turnover = turnover_of(*plan.snapshot.queue, site.cluster, now);
  std::int64_t cpus = 0;
  for (const Node& node : site.cluster.nodes) cpus += node.capacity.cpus;
  // When a job ends, its CPUs are idle until the next read of the queue and the update after it.
  const double idle_s = site.settings.cadence.queue_poll_interval_s + 1;
  const double loss = static_cast<double>(turnover.ended_cpus) * idle_s /
                      static_cast<double>(std::max<std::int64_t>(cpus, 1) * lately_s);
  const bool stood_aside = previous != nullptr && previous->aside == for_short_jobs;
  if (loss > most_loss / (stood_aside ? 2 : 1)) plan.aside = for_short_jobs;

  const bool is_untried = 2 * turnover.young_cpus > turnover.running_cpus;
  plan.most_jobs =
      std::min(site.settings.gather.max_jobs, is_untried ? most_untried : most_releasable);
  if (is_untried || !plan.aside.empty()) plan.good_until = now + minute_s;
}

std::string_view why_not_gathering(const PlannedTable& table) {
  const QueuePlan* plan = table.plan.get();
  if (table.steering == Steering::off) return "sjpd may not change jobs now, or has a problem";
  if (plan == nullptr) return "the queue has not been planned yet";
  if (!plan->aside.empty()) return plan->aside;
  if (plan->overflows && plan->most_jobs < plan->site->settings.gather.max_jobs) {
    return plan->most_jobs == most_untried
               ? "many jobs wait, and most of those that run are too new to tell their length"
               : "more jobs wait than a stop could release";
  }
  if (plan->overflows) return "more jobs wait than gather.max_jobs";
  if (!plan->entries.empty() && plan->steered.empty())
    return "a job outside the plan could overtake those that wait";
  return {};
}

}  // namespace sjp
