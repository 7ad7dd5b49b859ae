#include "sim/daemon_driver.hpp"
#include "sim/port/admission.hpp"
#include "sim/port/parts.hpp"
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
    std::uint32_t next = 0;
    while (next < jobs.size() || !recorder_.is_over()) {
      const Time at = std::min({next < jobs.size() ? jobs[next].submit_at : never,
                                engine_.next_event_at(), packer_.next_wake_at()});
      if (at >= never) break;
      engine_.move_to(at);
      for (; next < jobs.size() && jobs[next].submit_at <= at; ++next) submit(next);
      engine_.settle();
      packer_.run();
      engine_.settle();
    }
    return recorder_.finish(router_.warnings());
  }

 private:
  void submit(std::uint32_t index) {
    const TraceJob& job = scenario_.trace->jobs[index];
    const Request asked = router_.request_of(job);
    const Placement placement = packer_.place(asked);
    Request request = applied(asked, placement);
    if (!placement.placed()) {
      request.partitions.clear();
      for (const PartitionIndex partition : router_.partitions(scenario_.fallback, job, asked)) {
        request.partitions.push_back(controller_.cluster().partitions[partition].name);
      }
    }
    const JobTerms terms =
        router_.terms(job, request, partitions_of(controller_.cluster(), request));
    if (terms.demand->options.empty()) {
      recorder_.refuse(index, to_string(terms.demand->denial));
      return;
    }
    controller_.parts().enter({.request = std::move(request),
                               .run_s = job.run_s,
                               .user = user_name(*scenario_.trace, job),
                               .nice = job.nice,
                               .throttle = job.throttle},
                              {.id = job.id, .access = Access::granted, .tag = index});
    engine_.react();
  }

  const Scenario& scenario_;
  SimulatedController& controller_;
  Engine& engine_;
  Router router_;
  Recorder recorder_;
  DaemonDriver packer_;
};

}  // namespace

Schedule replay_packed(const Scenario& scenario, const ProgressFunction& progress) {
  SimulatedController controller(scenario.conf, with_users_of(*scenario.trace, scenario.accounting),
                                 {.scheduler = scenario.scheduler,
                                  .start_at = first_submission(*scenario.trace),
                                  .skips_idle = scenario.skips_idle});
  for (const Reservation& reservation : scenario.reservations) {
    controller.add_reservation(reservation);
  }
  return PackedReplay(scenario, controller, progress).run();
}

}  // namespace sjp::engine
