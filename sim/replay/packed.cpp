#include <map>
#include "model/lending/twins.hpp"
#include "sim/replay/daemon_driver.hpp"
#include "sim/replay/history.hpp"
#include "sim/replay/port/admission.hpp"
#include "sim/replay/port/parts.hpp"
#include "sim/replay/recorder.hpp"
#include "sim/replay/replay.hpp"
#include "sim/replay/router.hpp"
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

class PackedReplay {
 public:
  PackedReplay(const Scenario& scenario, SimulatedController& controller,
               const ProgressFunction& progress)
      : scenario_(scenario),
        controller_(controller),
        engine_(controller.parts().engine),
        router_(scenario, engine_),
        recorder_(scenario, engine_, progress),
        packer_(controller, enforcing(scenario.settings), scenario.skips_idle) {}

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
      packer_.expect_no_submission_before(arrivals.next_at());
      packer_.run();
      engine_.settle();
    }
    Schedule schedule = recorder_.finish(router_.warnings());
    schedule.coverage = std::move(coverage_);
    return schedule;
  }

 private:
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

  void count(const TraceJob& job, const Placement& placement) {
    if (!scenario_.trace->period.contains(job.eligible_at) || job.left_at != never) return;
    Covered& covered = coverage_[placement.placed() ? "placed" : placement.note];
    ++covered.jobs;
    covered.cpu_hours += static_cast<double>(job.run_s) * job.asked.cpus / hour_s;
  }

  std::optional<JobSlot> submit(std::uint32_t index, bool as_recorded) {
    const TraceJob job = router_.with_fitting_limit(scenario_.trace->at(index));
    Request request = router_.request_of(job);
    const Request asked = request;
    // The jobs that wait at a warm start came before sjp did.
    const bool is_earlier = job.submit_at < engine_.now();
    bool is_placed = false;
    if (!is_earlier) {
      Request routed = asked;
      if (asked.partitions.empty() && knows_the_rule(job))
        routed.routed_to = partitions_by(scenario_.fallback, job, asked);
      const Placement placement = place(job, routed);
      count(job, placement);
      request = applied(std::move(routed), placement);
      is_placed = placement.placed();
    }
    if (!is_placed)
      request.partitions =
          partitions_by(as_recorded ? PlacementKind::recorded : scenario_.fallback, job, asked);
    const auto [terms, access] =
        router_.admit(job, request, partitions_of(controller_.cluster(), request));
    for (std::int64_t* tally : router_.tallies()) ++*tally;
    if (terms.demand->options.empty()) {
      recorder_.refuse(index, to_string(terms.demand->denial));
      return std::nullopt;
    }
    const JobSlot slot = controller_.parts().enter({.request = std::move(request),
                                                    .run_s = job.run_s,
                                                    .user = user_name(*scenario_.trace, job),
                                                    .nice = job.nice,
                                                    .throttle = job.throttle},
                                                   {.id = job.id,
                                                    .access = access,
                                                    .tag = index,
                                                    .in_array_record = asked.array,
                                                    .waits_since = job.submit_at,
                                                    .het_job = job.het_job});
    recorder_.follow(index, slot);
    return slot;
  }

  const Scenario& scenario_;
  SimulatedController& controller_;
  Engine& engine_;
  Router router_;
  Recorder recorder_;
  DaemonDriver packer_;
  Coverage coverage_;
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
                                  .skips_idle = scenario.skips_idle});
  plan_node_events(scenario, controller.parts().engine);
  return PackedReplay(scenario, controller, progress).run();
}

}  // namespace sjp::engine
