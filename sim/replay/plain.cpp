#include "sim/engine/hash.hpp"
#include "sim/replay/history.hpp"
#include "sim/replay/pool.hpp"
#include "sim/replay/recorder.hpp"
#include "sim/replay/replay.hpp"
#include "sim/replay/router.hpp"
#include "sim/replay/users.hpp"

namespace sjp::engine {
namespace {

/// Bounds the memory of a trace in which few jobs are alike.
constexpr std::size_t most_kinds_kept = 1 << 16;

/// All of a trace's job that decides its terms. Of the limit, only the caps that it passes.
struct Kind {
  BasicTres asked;
  std::int32_t nodes = 0;
  std::array<Label, 7> labels{};
  bool exclusive = false;
  bool all_memory = false;
  bool may_have_more_nodes = false;
  bool has_start = false;
  PlacementKind rule = PlacementKind::recorded;
  Seconds limit_class = 0;

  bool operator==(const Kind&) const = default;
};

struct KindHash {
  std::size_t operator()(const Kind& kind) const noexcept {
    return hash_of(kind.asked.cpus + (kind.asked.mem_mb << 16U),
                   kind.nodes + (kind.limit_class << 16U),
                   kind.labels[0] + (std::uint64_t{kind.labels[2]} << 32U));
  }
};

/// Gives each job its terms, working them out once for each kind of job.
class Intake {
 public:
  struct Answer {
    JobTerms terms;
    /// For a job that states none.
    Seconds limit_s = 0;
    Router::Tallies tallies;
  };

  /// The two engines differ only under `pooled`.
  Intake(const Scenario& scenario, Engine& real, Engine& running)
      : scenario_(scenario), running_(running), router_(scenario, real) {
    if (&real != &running) pool_.emplace(real.machine());
    for (const Partition& partition : scenario.conf.cluster.partitions) {
      time_caps_s_.push_back(partition.max_time_s);
    }
    for (const Qos& qos : scenario.accounting.qos) time_caps_s_.push_back(qos.limits.max_wall_s);
    for (const Association& association : scenario.accounting.associations) {
      time_caps_s_.push_back(association.limits.max_wall_s);
    }
    std::ranges::sort(time_caps_s_);
    time_caps_s_.erase(std::ranges::unique(time_caps_s_).begin(), time_caps_s_.end());
  }

  const Answer& answer(const TraceJob& job, PlacementKind rule) {
    if (known_.size() >= most_kinds_kept) known_.clear();
    const auto [found, is_new] = known_.try_emplace(kind_of(job, rule));
    if (is_new) found->second = work_out(job, rule);
    return found->second;
  }

  [[nodiscard]] const Router& router() const { return router_; }

 private:
  [[nodiscard]] Kind kind_of(const TraceJob& job, PlacementKind rule) const {
    Kind kind = {.asked = job.asked,
                 .nodes = job.nodes,
                 .labels = {job.user, job.account, job.partition, job.qos, job.constraint,
                            job.reservation, job.other_tres},
                 .exclusive = job.exclusive,
                 .all_memory = job.all_memory,
                 .may_have_more_nodes = job.may_have_more_nodes,
                 .has_start = job.recorded_start_at != never,
                 .rule = rule,
                 .limit_class = job.limit_s};
    if (job.limit_s > 0 && !scenario_.conf.priority.small_relative_to_time) {
      kind.limit_class =
          1 + (std::ranges::lower_bound(time_caps_s_, job.limit_s) - time_caps_s_.begin());
    }
    return kind;
  }

  Answer work_out(const TraceJob& job, PlacementKind rule) {
    const Request request = router_.request_of(job);
    const std::vector<PartitionIndex> partitions = router_.partitions(rule, job, request);
    Answer answer = {router_.admit(job, request, partitions).terms,
                     router_.limit_s(request, partitions), router_.tallies()};
    if (pool_) {
      answer.terms = {pool_->demand_for(answer.terms.demand),
                      &running_.accounts().owner(user_name(*scenario_.trace, job), request.account,
                                                 request.qos)};
    }
    return answer;
  }

  const Scenario& scenario_;
  Engine& running_;
  Router router_;
  std::optional<Pool> pool_;
  /// Ascending.
  std::vector<Seconds> time_caps_s_;
  std::unordered_map<Kind, Answer, KindHash> known_;
};

Schedule run(const Scenario& scenario, Engine& real, Engine& engine,
             const ProgressFunction& progress) {
  const std::vector<TraceJob>& jobs = scenario.trace->jobs;
  const PlacementKind rule = &real != &engine ? PlacementKind::open : scenario.placement;
  Intake intake(scenario, real, engine);
  Recorder recorder(scenario, engine, progress);
  const auto submit = [&](std::uint32_t index, bool as_recorded) -> std::optional<JobSlot> {
    TraceJob job = jobs[index];
    if (job.limit_s == 0 || job.limit_s == unlimited)
      job.limit_s = intake.router().fitting_limit_s(job);
    const auto& [terms, usual_limit_s, tallies] =
        intake.answer(job, as_recorded ? PlacementKind::recorded : rule);
    for (std::int64_t* tally : tallies) ++*tally;
    if (terms.demand->options.empty()) {
      recorder.refuse(index, to_string(terms.demand->denial));
      return std::nullopt;
    }
    engine.move_to(job.submit_at);
    return engine.submit(terms, {.limit_s = job.limit_s > 0 ? job.limit_s : usual_limit_s,
                                 .run_s = job.run_s,
                                 .eligible_at = std::max(job.eligible_at, job.submit_at),
                                 .bias = -std::int64_t{job.nice},
                                 .array = job.id.task != JobId::no_task ? job.id.number : 0,
                                 .throttle = job.throttle,
                                 .tag = index});
  };
  const auto recorded_terms = [&](std::uint32_t index) {
    return intake.answer(jobs[index], PlacementKind::recorded).terms;
  };
  for (std::uint32_t index =
           start_warm(*scenario.trace, engine, recorder, {recorded_terms, submit});
       index < jobs.size(); ++index) {
    if (submit(index, false)) engine.react();
  }
  for (engine.settle(); !recorder.is_over() && engine.next_event_at() != never; engine.settle()) {
    engine.move_to(engine.next_event_at());
  }
  return recorder.finish(intake.router().warnings());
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
