#include "sim/lab/why/unexplained.hpp"

#include "sim/lab/why/survey.hpp"
#include "sim/replay/record.hpp"

namespace sjp {
namespace {

/// Each costs the replay a turn of its schedulers, so neighbours are joined beyond this many.
constexpr std::size_t most_stretches = 16;

}  // namespace

Trace with_unexplained(Trace trace, const Scenario& site) {
  const Schedule record = schedule_of_record(site);
  const Survey survey(site, record);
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
  return trace;
}

std::optional<double> given_wait_share(const Case& run) {
  const Trace* const trace = run.workload.recorded.get();
  if (trace == nullptr || run.is_record || !trace->has_starts()) return std::nullopt;
  if (!run.scenario.keeps_unexplained) return 0;
  double given_s = 0;
  double recorded_s = 0;
  for (const TraceJob& job : trace->jobs) {
    if (job.recorded_start_at == never || !run.workload.period.contains(job.eligible_at)) continue;
    recorded_s += static_cast<double>(job.recorded_start_at - job.eligible_at);
    for (const std::int32_t length_s : trace->unexplained_of(job)) given_s += length_s;
  }
  return recorded_s > 0 ? given_s / recorded_s : 0;
}

}  // namespace sjp
