#include "sim/lab/job/excerpt.hpp"

#include "sim/engine/priority/accounts.hpp"

namespace sjp {
namespace {

/// For the users' run times and the errors of past forecasts.
constexpr std::size_t jobs_before = 30'000;

Time end_of(const TraceJob& job) {
  if (job.recorded_start_at == never || job.is_running) return job.left_at;
  return job.recorded_start_at + job.earlier_run_s + job.run_s + job.overran_s;
}

/// Whether the job's account, one above it or a QOS has a budget.
bool may_have_budget(const Scenario& scenario, const TraceJob& job) {
  const Accounting& all = scenario.accounting;
  Accounting own;
  for (const Qos& qos : all.qos) {
    if (qos.name == scenario.trace->text(job.qos) ||
        std::ranges::count(scenario.conf.cluster.partitions, qos.name, &Partition::qos) > 0)
      own.qos.push_back(qos);
  }
  constexpr int deepest = 64;
  std::string account = scenario.trace->text(job.account);
  for (int depth = 0; !account.empty() && depth < deepest; ++depth) {
    std::string parent;
    for (const Association& one : all.associations) {
      if (one.account != account) continue;
      own.associations.push_back(one);
      if (one.user.empty()) parent = one.parent;
    }
    account = parent;
  }
  return engine::has_budgets(own);
}

/// The rows of a record were read one after the other, so its running jobs seem to end apart.
void go_on_until(Time until, Trace& trace) {
  for (TraceJob& job : trace.unstarted) {
    if (job.is_pending) job.left_at = until;
  }
  for (TraceJob& job : trace.jobs) {
    if (job.is_running && job.recorded_start_at != never)
      job.run_s = std::max(job.run_s, until + 1 - job.recorded_start_at - job.earlier_run_s);
  }
}

}  // namespace

Period wait_period_of(const TraceJob& job) {
  const Time until =
      job.recorded_start_at == never ? job.left_at : job.recorded_start_at + job.earlier_run_s;
  return {job.eligible_at, std::max(until, job.eligible_at)};
}

Excerpt excerpt_about(const Scenario& whole, std::uint32_t job) {
  const Trace& trace = *whole.trace;
  const TraceJob& own = trace.at(job);
  const Period wait = wait_period_of(own);
  const auto place_of = [&](Time at) {
    return static_cast<std::size_t>(
        std::ranges::upper_bound(trace.jobs, at, {}, &TraceJob::submit_at) - trace.jobs.begin());
  };
  const std::size_t place = place_of(own.submit_at - 1);
  const std::size_t first =
      place <= jobs_before || may_have_budget(whole, own) ? 0 : place - jobs_before;
  // A job that starts just after this one may have had its room by then.
  const Time last_at = wait.until + hour_s;
  const Time first_at = first == 0 ? -never : trace.jobs[first].submit_at;

  auto part = std::make_shared<Trace>(Trace{.preempted_runs = trace.preempted_runs,
                                            .labels = trace.labels,
                                            .has_limits = trace.has_limits,
                                            .has_eligible = trace.has_eligible});
  Excerpt excerpt = {whole, 0, std::span(trace.jobs).first(first)};
  const auto keep = [&](const TraceJob& one, std::vector<TraceJob>& list, bool is_sure) {
    if (&one == &own) excerpt.job = static_cast<std::uint32_t>(part->positions());
    if (&one == &own || (one.submit_at <= last_at && (is_sure || end_of(one) > first_at)))
      list.push_back(one);
  };
  for (std::size_t at = 0; at < std::max(place_of(last_at), place); ++at)
    keep(trace.jobs[at], part->jobs, at >= first);
  for (const TraceJob& one : trace.unstarted) keep(one, part->unstarted, false);
  if (own.is_pending) go_on_until(own.left_at + 1, *part);
  excerpt.scenario.trace = std::move(part);
  return excerpt;
}

}  // namespace sjp
