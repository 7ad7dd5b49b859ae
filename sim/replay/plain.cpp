#include "sim/replay/history.hpp"
#include "sim/replay/recorder.hpp"
#include "sim/replay/replay.hpp"
#include "sim/replay/terms_cache.hpp"
#include "sim/replay/users.hpp"

namespace sjp::engine {
namespace {

Schedule run(const Scenario& scenario, Engine& real, Engine& engine,
             const ProgressFunction& progress) {
  const std::vector<TraceJob>& jobs = scenario.trace->jobs;
  const PlacementKind rule = &real != &engine ? PlacementKind::open : scenario.placement;
  TermsCache terms_cache(scenario, real, engine);
  Recorder recorder(scenario, engine, progress);
  const auto submit = [&](std::uint32_t index, bool as_recorded) -> std::optional<JobSlot> {
    const TraceJob job = terms_cache.router().with_fitting_limit(scenario.trace->at(index));
    const auto& [terms, usual_limit_s, tallies] =
        terms_cache.answer(job, as_recorded ? PlacementKind::recorded : rule);
    for (std::int64_t* tally : tallies) ++*tally;
    if (terms.demand->options.empty()) {
      recorder.refuse(index, to_string(terms.demand->denial));
      return std::nullopt;
    }
    engine.move_to(job.submit_at);
    const JobSlot slot =
        engine.submit(terms, {.limit_s = job.limit_s > 0 ? job.limit_s : usual_limit_s,
                              .run_s = job.run_s,
                              .eligible_at = std::max(job.eligible_at, job.submit_at),
                              .bias = -std::int64_t{job.nice},
                              .array = job.id.task != JobId::no_task ? job.id.number : 0,
                              .throttle = job.throttle,
                              .het_job = job.het_job,
                              .tag = index});
    recorder.follow(index, slot);
    return slot;
  };
  const auto recorded_terms = [&](std::uint32_t index) {
    return terms_cache.answer(jobs[index], PlacementKind::recorded).terms;
  };
  const Trace& trace = *scenario.trace;
  for (Arrivals arrivals(trace, start_warm(trace, engine, recorder, {recorded_terms, submit}));
       arrivals.next_at() != never;) {
    if (submit(arrivals.take(), false)) engine.react();
    if (arrivals.next_at() > engine.now()) arrivals.end_after_period(recorder);
  }
  for (engine.settle(); !recorder.is_over() && engine.next_event_at() != never; engine.settle()) {
    engine.move_to(engine.next_event_at());
  }
  return recorder.finish(terms_cache.router().warnings());
}

}  // namespace

Schedule replay_plain(const Scenario& scenario, const ProgressFunction& progress) {
  const Accounting accounting = with_users_of(*scenario.trace, scenario.accounting);
  EngineOptions options = {.scheduler = scenario.scheduler,
                           .start_at = replay_begins_at(*scenario.trace),
                           .skips_idle = scenario.skips_idle};
  Engine real(scenario.conf, accounting, options);
  if (scenario.placement != PlacementKind::pooled) {
    plan_node_events(scenario, real);
    return run(scenario, real, real, progress);
  }
  options.scheduler = SchedulerKind::easy;
  Engine pool(pooled(scenario.conf), accounting, options);
  Schedule schedule = run(scenario, real, pool, progress);
  if (!scenario.reservations.empty() || !scenario.outages.empty())
    schedule.warnings.emplace_back("pooled leaves out reservations and outages");
  return schedule;
}

}  // namespace sjp::engine
