#include "sim/lab/why/unexplained.hpp"

#include "model/study/why_text.hpp"
#include "sim/lab/metrics/measure.hpp"
#include "sim/lab/why/survey.hpp"
#include "sim/replay/record.hpp"
#include "sim/replay/simulate.hpp"

namespace sjp {
namespace {

/// Each costs the replay a turn of its schedulers, so neighbours are joined beyond this many.
constexpr std::size_t most_stretches = 16;
/// Less is lost in the difference between two replicas.
constexpr double least_share_given = 0.01;

struct Waiting {
  double recorded_s = 0;
  double unexplained_s = 0;

  void add(const Trace& trace, const TraceJob& job) {
    recorded_s += static_cast<double>(job.recorded_start_at - job.eligible_at);
    for (const std::int32_t length_s : trace.unexplained_of(job)) unexplained_s += length_s;
  }
  [[nodiscard]] double share() const { return recorded_s > 0 ? unexplained_s / recorded_s : 0; }
};

double unexplained_share(const Trace& trace, Period period) {
  Waiting all;
  for (const TraceJob& job : trace.jobs) {
    if (job.recorded_start_at != never && period.contains(job.eligible_at)) all.add(trace, job);
  }
  return all.share();
}

/// Whether the model alone falls short of the record by half of what would be given.
bool is_lacking(const Trace& trace, const Scenario& site) {
  Waiting all;
  double replayed_s = 0;
  for (const ScheduledJob& ran : simulate(site).jobs) {
    if (trace.jobs[ran.job].recorded_start_at == never || !is_measured(trace, ran.job)) continue;
    all.add(trace, trace.jobs[ran.job]);
    replayed_s += static_cast<double>(wait_of(trace, ran));
  }
  return 2 * (all.recorded_s - replayed_s) >= all.unexplained_s;
}

}  // namespace

Trace with_unexplained(Trace trace, const Scenario& site) {
  const Schedule record = schedule_of_record(site);
  const Survey survey(site, record, {});
  std::vector<Seconds> lengths_s;
  survey.for_each_job([&](const JobWait& wait, auto spans) {
    lengths_s.clear();
    for (const auto& [period, number] : spans) {
      if (survey.diagnoses()[number] == Diagnosis{Cause::unexplained})
        lengths_s.push_back(period.until - period.since);
    }
    TraceJob& job = wait.job < trace.jobs.size() ? trace.jobs[wait.job]
                                                 : trace.unstarted[wait.job - trace.jobs.size()];
    const std::size_t count = std::min(lengths_s.size(), most_stretches);
    job.first_unexplained = static_cast<std::uint32_t>(trace.unexplained_s.size());
    job.unexplained_count = static_cast<std::uint8_t>(count);
    trace.unexplained_s.resize(job.first_unexplained + count);
    for (std::size_t at = 0; at < lengths_s.size(); ++at) {
      std::int32_t& sum_s =
          trace.unexplained_s[job.first_unexplained + (at * count / lengths_s.size())];
      sum_s = static_cast<std::int32_t>(std::min<Seconds>(sum_s + lengths_s[at], no_cap));
    }
  });
  // Beyond a third, the model would have to be far off in the rest, so no replay is spent on it.
  const double share = unexplained_share(trace, trace.period);
  if (share >= least_share_given && (3 * share > 1 || is_lacking(trace, site))) return trace;
  Trace plain = *site.trace;
  if (share >= least_share_given) {
    plain.warnings.push_back("the model alone has about all the recorded wait or more, so the " +
                             share_text(share) + " that nothing explains is not given to it");
  }
  return plain;
}

std::optional<double> given_wait_share(const Case& run) {
  const Trace* const trace = run.workload.recorded.get();
  if (trace == nullptr || run.is_record || !trace->has_starts()) return std::nullopt;
  return run.scenario.keeps_unexplained ? unexplained_share(*trace, run.workload.period) : 0;
}

}  // namespace sjp
