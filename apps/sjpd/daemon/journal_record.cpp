#include "apps/sjpd/daemon/journal_record.hpp"

#include "model/util/strings.hpp"
#include "sim/lab/forecast/backtest.hpp"
#include "sim/replay/record.hpp"
#include "sim/replay/users.hpp"

namespace sjp {
namespace {

constexpr std::int64_t jobs_learnt_from = 20'000;
constexpr double effort_to_learn = 5e5;
/// After each has taken a second, so many pass before it is done again.
constexpr int rest_after_history = 100;
constexpr int rest_after_errors = 500;

/// The journal has no outages. A node that is out now is taken to have been since its last job
/// began.
std::vector<Outage> present_outages(const Snapshot& snapshot, const Trace& trace) {
  std::map<std::string, Outage> by_name;
  for (NodeIndex node = 0; node < snapshot.nodes->size(); ++node) {
    if ((*snapshot.nodes)[node].condition == NodeCondition::unavailable)
      by_name[snapshot.cluster->nodes[node].name] = {node, {}};
  }
  if (by_name.empty()) return {};
  for (const TraceJob& job : trace.jobs) {
    for (const std::string& name : split(trace.text(job.node_list))) {
      if (const auto found = by_name.find(name); found != by_name.end())
        found->second.period.since =
            std::max(found->second.period.since, job.recorded_start_at + 1);
    }
  }
  std::vector<Outage> outages;
  outages.reserve(by_name.size());
  for (const auto& [name, outage] : by_name) outages.push_back(outage);
  return outages;
}

}  // namespace

Scenario journal_record(const RequestContext& context, const SlurmConf& conf, TimeRange period) {
  const Snapshot& snapshot = context.status.snapshot;
  Trace trace = JournalReader(context.settings().general.database).trace(period);
  // The row of an array's record is never closed, since its tasks get rows of their own.
  std::erase_if(trace.unstarted, [&](const TraceJob& job) {
    const Job* const queued = job.is_pending ? snapshot.queue->find(job.id) : nullptr;
    return job.is_pending && (queued == nullptr || queued->state != JobState::pending);
  });
  for (TraceJob& job : trace.unstarted) {
    if (job.is_pending) job.left_at = context.now;
  }
  Scenario scenario = {.conf = conf,
                       .accounting = *snapshot.accounting,
                       .reservations = *snapshot.reservations,
                       .outages = present_outages(snapshot, trace),
                       .settings = context.settings()};
  scenario.trace = std::make_shared<const Trace>(std::move(trace));
  return scenario;
}

void Experience::refresh(const RequestContext& context, const SlurmConf& conf,
                         const std::function<bool()>& gives_up) {
  const Clock::time_point began = Clock::now();
  if (began < history_due_) return;
  const Time since =
      JournalReader(context.settings().general.database).since_last(jobs_learnt_from);
  const Scenario record = journal_record(context, conf, {.since = since});
  history_ = RunHistory(*record.trace);
  const Clock::time_point read = Clock::now();
  history_due_ = read + (rest_after_history * (read - began));
  if (read < errors_due_ || record.trace->jobs.empty()) return;
  const Schedule schedule = schedule_of_record(record);
  ForwardRun runs(conf, engine::with_users_of(*record.trace, record.accounting));
  RecordedQueue queue(record, schedule, runs.engine());
  errors_ = learn_errors(queue, runs, history_, {since, context.now}, {effort_to_learn, gives_up});
  errors_.know_until(context.now);
  errors_due_ = Clock::now() + (rest_after_errors * (Clock::now() - read));
}

}  // namespace sjp
