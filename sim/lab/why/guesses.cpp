#include "sim/lab/why/guesses.hpp"

#include <fmt/core.h>

#include "model/util/format.hpp"
#include "sim/lab/inference/clues.hpp"
#include "sim/lab/why/waits.hpp"

namespace sjp {
namespace {

/// One that would explain less of the waiting is not worth a line.
constexpr double least_share_inferred = 0.005;

Names assumptions(const Trace& trace, const Schedule& record, const SchedulerPolicy& policy) {
  const RecordFit& fit = *record.record;
  Names lines;
  if (fit.placed > 0) {
    const bool is_all = fit.placed == std::ssize(record.jobs) + std::ssize(record.requeued);
    lines.push_back(
        fmt::format("The trace does not give the nodes of {}, so each is taken to have had the "
                    "first with room.",
                    is_all ? "its jobs" : counted(fit.placed, "job")));
    if (fit.squeezed > 0)
      lines.push_back(counted(fit.squeezed, "job") + " then found none, and took what was free.");
  }
  if (!trace.has_eligible)
    lines.emplace_back(
        "The trace has no Eligible, so time spent held or on a dependency counts as waiting.");
  if (!policy.backfill && std::ranges::any_of(trace.jobs, &TraceJob::was_backfilled)) {
    lines.emplace_back(
        "Flags shows that backfill started jobs, and slurm.conf has none, so it may not be that of "
        "the period.");
  }
  return lines;
}

/// For a stretch that no inference covers.
std::string guess_at(const Clues& clues, const QueuedTime& wait) {
  const Trace& trace = clues.trace;
  const TraceJob& job = trace.at(wait.job);
  if (wait.period.since >= trace.period.until)
    return "perhaps jobs that came after the period, which the trace lacks";
  constexpr double nearly_full = 0.85;
  if (2 * clues.record.record->placed > std::ssize(clues.record.jobs) &&
      clues.busy_share_at(std::midpoint(wait.period.since, wait.period.until)) >= nearly_full)
    return "perhaps the little that was free lay scattered, which NodeList would show";
  if (const ScheduledJob* const run = clues.run_of(wait.job);
      run != nullptr && clues.follows_own_job(*run)) {
    if (job.id.task != JobId::no_task)
      return "perhaps the %N of its array: it started when a job of its user ended";
    return fmt::format("perhaps {}a cap or --nodelist: it started when a job of its user ended",
                       trace.has_eligible ? "" : "a dependency, ");
  }
  if (job.was_backfilled && wait.period.until - wait.period.since <= 10 * clues.pass_s)
    return "perhaps slow cycles of backfill, which sdiag would show: Flags says that it started it";
  if (job.asked.mem_mb == 0 && !clues.scenario.conf.cluster.counts_memory &&
      clues.run_of(wait.job) != nullptr && clues.follows_any_job(*clues.run_of(wait.job)))
    return "perhaps memory or features, which the trace lacks: it started when a job ended";
  return fmt::format("perhaps {}--nodelist, or nodes or a partition that were down",
                     trace.has_eligible ? "" : "a hold, a dependency, ");
}

}  // namespace

void add_guesses(const Scenario& scenario, const Schedule& record,
                 std::span<const QueuedTime> unexplained, Why& why) {
  const Trace& trace = *scenario.trace;
  why.assumed = assumptions(trace, record, scenario.conf.scheduler);
  why.inferred = infer_capacity(scenario, record);
  if (unexplained.empty()) return;
  Clues clues(scenario, record, unexplained, longest_wait_for_pass(scenario),
              least_share_inferred * why.wait_s.total());
  if (why.wait_s.share_of(Cause::unexplained) >= least_share_inferred) {
    infer_caps(clues);
    infer_standstills(clues);
    infer_outages(clues);
  }
  for (std::size_t at = 0; at < unexplained.size(); ++at) {
    const auto& [job, period] = unexplained[at];
    const Label reason = trace.at(job).reason;
    const std::string_view inferred = clues.guess_for(at);
    const std::string text = reason != 0        ? "Slurm's own Reason was " + trace.text(reason)
                             : inferred.empty() ? guess_at(clues, unexplained[at])
                                                : std::string(inferred);
    why.behind[text][Cause::unexplained] += static_cast<double>(period.until - period.since);
  }
  std::vector<Inference> found = clues.inferences();
  std::ranges::stable_sort(found, std::greater{}, &Inference::wait_s);
  why.inferred.insert(why.inferred.end(), found.begin(), found.end());
}

}  // namespace sjp
