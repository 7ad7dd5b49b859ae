#include <map>
#include "model/lending/twins.hpp"
#include "model/placement/scored_table.hpp"
#include "sim/replay/daemon_driver.hpp"
#include "sim/replay/history.hpp"
#include "sim/replay/port/admission.hpp"
#include "sim/replay/port/parts.hpp"
#include "sim/replay/recorder.hpp"
#include "sim/replay/replay.hpp"
#include "sim/replay/router.hpp"
#include "sim/replay/terms_cache.hpp"
#include "sim/replay/users.hpp"

namespace sjp::engine {
namespace {

Settings enforcing(Settings settings) {
  settings.general.mode = Mode::enforce;
  return settings;
}

/// A job borrows by way of its QOS, which the real site had even if our table lacks it.
void add_missing_qos(const Trace& trace, Accounting& accounting) {
  std::set<Label> labels;
  for (const TraceJob& job : trace.jobs) labels.insert(job.qos);
  for (const Label label : labels) {
    const std::string name = label != 0 ? lower_case(trace.text(label)) : "normal";
    if (accounting.find_qos(name) == nullptr) accounting.qos.push_back({.name = name});
  }
}

/// Zero where a decision may turn on every job that waits.
std::size_t changes_in_a_round(const Scenario& scenario) {
  const Settings& settings = scenario.settings;
  if (!scenario.skips_idle || settings.pin.wait_for_room ||
      settings.limits.mode == LimitsMode::global)
    return 0;
  return static_cast<std::size_t>(settings.general.max_updates_per_minute);
}

/// The two are tasks of one submission.
bool came_together(const TraceJob& one, const TraceJob& other) {
  const auto terms = [](const TraceJob& job) {
    return std::tuple(job.id.number, job.id.task != JobId::no_task, job.submit_at, job.eligible_at,
                      job.limit_s, job.het_job, TermsCache::kind_of(job));
  };
  return terms(one) == terms(other);
}

/// Where sjp only lends, the hook would leave a job of one partition as it is, and is not asked.
class NeedsOfHook {
 public:
  explicit NeedsOfHook(const Scenario& scenario) {
    if (!scenario.skips_idle || !chooses_nothing(scenario.settings) ||
        scenario.fallback != PlacementKind::recorded || !scenario.also_in.empty())
      return;
    const Trace& trace = *scenario.trace;
    for (const std::string& label : trace.labels)
      is_one_partition_.push_back(scenario.conf.cluster.find_partition(label).has_value());
    is_one_partition_[0] = scenario.conf.cluster.partitions.size() == 1;
    for (std::size_t at = 0; at < trace.positions(); ++at) {
      if (includes(trace.at(at))) times_.push_back(trace.at(at).submit_at);
    }
    std::ranges::sort(times_);
  }

  /// Otherwise every job needs it.
  [[nodiscard]] bool is_rare() const { return !is_one_partition_.empty(); }
  [[nodiscard]] bool includes(const TraceJob& job) const {
    return !is_rare() || !is_one_partition_[job.partition];
  }
  /// Only if it is rare.
  [[nodiscard]] Time next_after(Time time) const {
    const auto next = std::ranges::upper_bound(times_, time);
    return next != times_.end() ? *next : never;
  }

 private:
  /// By label.
  std::vector<bool> is_one_partition_;
  std::vector<Time> times_;
};

class PackedReplay {
 public:
  PackedReplay(const Scenario& scenario, SimulatedController& controller,
               const ProgressFunction& progress)
      : scenario_(scenario),
        controller_(controller),
        engine_(controller.parts().engine),
        router_(scenario, engine_),
        recorder_(scenario, engine_, progress),
        needs_(scenario),
        packer_(controller, enforcing(scenario.settings), scenario.skips_idle,
                needs_.is_rare() && needs_.next_after(-never) == never) {}

  Schedule run() {
    const std::vector<TraceJob>& jobs = scenario_.trace->jobs;
    const auto recorded_terms = [&](std::uint32_t index) {
      const TraceJob& job = jobs[index];
      const Request request = router_.request_of(job);
      return router_.admit(job, request, router_.partitions(PlacementKind::recorded, job, request))
          .terms;
    };
    const auto enter = [this](std::uint32_t index, bool as_recorded) {
      return submit(index, as_recorded);
    };
    Arrivals arrivals(*scenario_.trace,
                      start_warm(*scenario_.trace, engine_, recorder_, {recorded_terms, enter}));
    while (arrivals.next_at() != never || !recorder_.is_over()) {
      arrays_.clear();
      const Time at =
          std::min({arrivals.next_at(), engine_.next_event_at(), packer_.next_wake_at()});
      if (at >= never) break;
      engine_.move_to(at);
      while (arrivals.next_at() <= at) {
        if (submit(arrivals.take(), false)) engine_.react();
      }
      engine_.settle();
      packer_.expect_no_submission_before(needs_.is_rare() ? needs_.next_after(engine_.now())
                                                           : arrivals.next_at());
      packer_.run();
      engine_.settle();
      arrivals.end_after_period(recorder_);
    }
    Schedule schedule = recorder_.finish(router_.warnings());
    if (!needs_.is_rare()) schedule.coverage = std::move(coverage_);
    return schedule;
  }

 private:
  /// What the jobs of one submission have in common.
  struct Submitted {
    TraceJob job;
    /// For `Schedule::coverage`. Empty if the hook was not asked.
    std::string_view outcome;
    Router::Admission admission;
    Router::Tallies tallies;
    /// Null if it can never run.
    std::shared_ptr<JobDetail> detail;
  };

  /// An array is one submission, so the hook sees only its first task.
  Placement place(const TraceJob& job, const Request& asked) {
    if (job.id.task == JobId::no_task) return packer_.place(asked);
    const auto [known, is_new] = arrays_.try_emplace(job.id.number);
    if (is_new) known->second = packer_.place(asked);
    return known->second;
  }

  Names partitions_by(PlacementKind rule, const TraceJob& job, const Request& request) {
    Names names;
    for (const PartitionIndex partition : router_.partitions(rule, job, request))
      names.push_back(controller_.cluster().partitions[partition].name);
    return names;
  }

  /// The site's rule then runs before the hook, as the manual has it.
  [[nodiscard]] bool knows_the_rule(const TraceJob& job) const {
    return scenario_.settings.keeps_to_alternatives() ||
           (scenario_.fallback == PlacementKind::recorded && !router_.recorded(job).empty());
  }

  void count(const TraceJob& job, std::string_view outcome) {
    if (!scenario_.trace->period.contains(job.eligible_at) || job.left_at != never) return;
    Covered& covered = coverage_[std::string(outcome)];
    ++covered.jobs;
    covered.cpu_hours += static_cast<double>(job.run_s) * job.asked.cpus / hour_s;
  }

  Submitted submitted(const TraceJob& job, bool as_recorded) {
    Request request = router_.request_of(job);
    Submitted made = {.job = job};
    // The jobs that wait at a warm start came before sjp did.
    const bool is_earlier = job.submit_at < engine_.now();
    const PlacementKind rule = as_recorded ? PlacementKind::recorded : scenario_.fallback;
    if (is_earlier || !needs_.includes(job)) {
      request.partitions = partitions_by(rule, job, request);
    } else {
      Request routed = request;
      if (request.partitions.empty() && knows_the_rule(job))
        routed.routed_to = partitions_by(scenario_.fallback, job, request);
      const Placement placement = place(job, routed);
      made.outcome = placement.placed() ? "placed" : to_string(placement.decline);
      routed = applied(std::move(routed), placement);
      if (!placement.placed()) routed.partitions = partitions_by(rule, job, request);
      request = std::move(routed);
    }
    made.admission = router_.admit(job, request, partitions_of(controller_.cluster(), request));
    made.tallies = router_.tallies();
    if (made.admission.terms.demand->options.empty()) return made;
    made.detail = controller_.parts().detail_of(
        {.request = std::move(request), .user = user_name(*scenario_.trace, job)},
        made.admission.terms, job.submit_at);
    return made;
  }

  std::optional<JobSlot> submit(std::uint32_t index, bool as_recorded) {
    const TraceJob job = router_.with_fitting_limit(scenario_.trace->at(index));
    if (job.id.task == JobId::no_task || job.submit_at < engine_.now() ||
        !came_together(job, last_.job))
      last_ = submitted(job, as_recorded);
    if (!last_.outcome.empty()) count(job, last_.outcome);
    for (std::int64_t* tally : last_.tallies) ++*tally;
    const auto& [terms, access] = last_.admission;
    if (!last_.detail) {
      recorder_.refuse(index, to_string(terms.demand->denial));
      return std::nullopt;
    }
    const JobSlot slot = controller_.parts().enter(last_.detail, terms,
                                                   {.id = job.id,
                                                    .access = access,
                                                    .tag = index,
                                                    .run_s = job.run_s,
                                                    .nice = job.nice,
                                                    .throttle = job.throttle,
                                                    .het_job = job.het_job});
    recorder_.follow(index, slot);
    return slot;
  }

  const Scenario& scenario_;
  SimulatedController& controller_;
  Engine& engine_;
  Router router_;
  Recorder recorder_;
  NeedsOfHook needs_;
  DaemonDriver packer_;
  Coverage coverage_;
  Submitted last_;
  /// The hook's answers to this second's arrays.
  std::map<std::uint32_t, Placement> arrays_;
};

}  // namespace

Schedule replay_packed(const Scenario& scenario, const ProgressFunction& progress) {
  Accounting accounting = with_users_of(*scenario.trace, scenario.accounting);
  SlurmConf conf = scenario.conf;
  if (scenario.settings.limits.mode == LimitsMode::flex) {
    add_missing_qos(*scenario.trace, accounting);
    set_up_loans(conf.cluster, accounting, scenario.settings.limits);
  }
  SimulatedController controller(std::move(conf), std::move(accounting),
                                 {.scheduler = scenario.scheduler,
                                  .start_at = replay_begins_at(*scenario.trace),
                                  .skips_idle = scenario.skips_idle,
                                  .most_changes = changes_in_a_round(scenario)});
  plan_node_events(scenario, controller.parts().engine);
  return PackedReplay(scenario, controller, progress).run();
}

}  // namespace sjp::engine
