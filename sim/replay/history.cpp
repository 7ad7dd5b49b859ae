#include "sim/replay/history.hpp"

#include <algorithm>
#include <map>

#include "model/util/format.hpp"

namespace sjp::engine {

Time replay_begins_at(const Trace& trace) {
  if (trace.jobs.empty()) return 0;
  const TraceJob& first = trace.jobs.front();
  return first.recorded_start_at == never ? first.submit_at
                                          : std::max(first.submit_at, trace.period.since);
}

void plan_node_events(const Scenario& scenario, Engine& engine) {
  Reservations reservations = scenario.reservations;
  std::ranges::stable_sort(reservations, {}, &Reservation::start_at);
  // A reservation that recurs moves on when it has ended. Any other is known once it is made.
  std::map<std::string, Time> known_at = scenario.reservations_made_at;
  for (const Reservation& one : reservations) {
    Time& at = known_at.try_emplace(one.name, -never).first->second;
    engine.plan_change(std::min(at, one.start_at), [&engine, one] { engine.add_reservation(one); });
    at = one.end_at;
  }
  // A node's outages may overlap.
  const auto under_way =
      std::make_shared<std::vector<std::int32_t>>(engine.conf().cluster.nodes.size());
  for (const NodeIndex node : scenario.conf.unavailable_nodes) ++under_way->at(node);
  for (const auto& [node, period] : scenario.outages) {
    for (const auto& [at, step] : {std::pair(period.since, 1), std::pair(period.until, -1)}) {
      engine.plan_change(at, [&engine, under_way, node = node, step = step] {
        const bool is_out = (under_way->at(node) += step) > 0;
        engine.set_node_condition(node, is_out ? NodeCondition::unavailable : NodeCondition::up);
      });
    }
  }
}

std::uint32_t start_warm(const Trace& trace, Engine& engine, Recorder& recorder,
                         const Entrance& entrance) {
  const Time now = engine.now();
  std::vector<std::uint32_t> running;
  std::vector<std::uint32_t> waiting;
  std::uint32_t index = 0;
  for (; index < trace.jobs.size() && trace.jobs[index].submit_at < now; ++index) {
    const TraceJob& job = trace.jobs[index];
    if (job.recorded_start_at >= now) {
      waiting.push_back(index);
      continue;
    }
    const Time end_at = job.recorded_start_at + job.run_s;
    engine.add_past_use(entrance.recorded_terms(index),
                        {job.recorded_start_at, std::min(end_at, now)});
    if (end_at > now) {
      running.push_back(index);
    } else {
      recorder.pass_over(index);
    }
  }
  // The trace's nodes are not kept, so the jobs that are hardest to fit go first.
  std::ranges::stable_sort(running, std::greater{}, [&](std::uint32_t at) {
    const TraceJob& job = trace.jobs[at];
    const std::int32_t nodes = std::max(job.nodes, 1);
    return std::tuple(job.asked.gpus / nodes, job.asked.cpus / nodes, job.asked.mem_mb / nodes);
  });
  std::int64_t misfits = 0;
  for (const std::uint32_t at : running) {
    const std::optional<JobSlot> slot = entrance.submit(at, true);
    if (slot && !engine.start_as_recorded(*slot, trace.jobs[at].recorded_start_at)) ++misfits;
  }
  for (const std::uint32_t at : waiting) entrance.submit(at, false);
  if (misfits > 0) {
    recorder.warn(
        counted(misfits, "job") +
        " that ran when the period began found no room on this machine, and had to queue");
  }
  return index;
}

void Arrivals::end_after_period(Recorder& recorder) {
  if (!recorder.has_seen_the_period()) return;
  while (next_at() != never) recorder.pass_over(take());
}

Time Arrivals::next_at() const {
  return std::min(
      job_ < trace_.jobs.size() ? trace_.jobs[job_].submit_at : never,
      unstarted_ < trace_.unstarted.size() ? trace_.unstarted[unstarted_].submit_at : never);
}

std::uint32_t Arrivals::take() {
  const auto place = [](const TraceJob& job) { return std::pair(job.submit_at, job.id); };
  if (unstarted_ == trace_.unstarted.size() ||
      (job_ < trace_.jobs.size() && place(trace_.jobs[job_]) < place(trace_.unstarted[unstarted_])))
    return job_++;
  return static_cast<std::uint32_t>(trace_.jobs.size()) + unstarted_++;
}

}  // namespace sjp::engine
