// A simulated controller made from lines of slurm.conf, with short words for what tests do to it.
#pragma once

#include "io/slurm_conf/slurm_conf.hpp"
#include "model/util/strings.hpp"
#include "sim/replay/port/controller.hpp"

namespace sjp::test {

/// A multiple of every interval, and not on the hour of a usage reset.
inline constexpr Time opening = (1000 * day_s) + hour_s;

/// One task, 1 GB.
inline Request job_of(std::int32_t cpus, Seconds limit_s = hour_s) {
  return {.cpus_per_task = cpus, .memory = Memory{.mb = 1024}, .time_limit_s = limit_s};
}

inline Request pinned(Request request, const std::string& node) {
  request.nodelist = {node};
  return request;
}

inline Request sent_to(Request request, const std::string& partitions) {
  request.partitions = split(partitions);
  return request;
}

inline SlurmConf conf_of(const std::string& lines) {
  return parse_slurm_conf(
      "SelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\nGresTypes=gpu\n"
      "PriorityType=priority/basic\nNodeName=DEFAULT RealMemory=65536\n" +
      lines);
}

class Bench {
 public:
  explicit Bench(const std::string& lines, SchedulerKind scheduler = SchedulerKind::slurm,
                 Accounting accounting = {})
      : controller(conf_of(lines), std::move(accounting),
                   {.scheduler = scheduler, .start_at = opening, .keeps_ended_s = unlimited}) {}

  JobId submit(const Request& request, Seconds run_s = unlimited) {
    return controller.submit({.request = request, .run_s = run_s});
  }
  /// Submits it, and waits for the main pass.
  JobId run(const Request& request, Seconds run_s = unlimited) {
    const JobId id = submit(request, run_s);
    wait(3);
    return id;
  }
  void wait(Seconds seconds) { controller.advance_to(controller.now() + seconds); }

  [[nodiscard]] Job job(JobId id) { return controller.read_job(id).value(); }
  [[nodiscard]] bool runs(JobId id) { return job(id).state == JobState::running; }
  [[nodiscard]] Seconds start_s(JobId id) { return job(id).detail->start_at - opening; }
  /// Such as `n1:4,n2:2`, in CPUs; empty for a job that does not run.
  [[nodiscard]] std::string where(JobId id) {
    Names shares;
    const Job found = job(id);
    for (const NodeAllocation& share : found.detail->shares) {
      shares.push_back(controller.cluster().nodes[share.node].name + ":" +
                       std::to_string(share.held.cpus));
    }
    return join(shares);
  }
  [[nodiscard]] Snapshot read() {
    return controller.read({.queue = true, .accounting = true}, controller.now());
  }

  SimulatedController controller;
};

}  // namespace sjp::test
