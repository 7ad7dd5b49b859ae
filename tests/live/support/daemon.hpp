// For tests of sjpd itself.
#pragma once

#include "tests/live/support/cluster.hpp"

namespace sjp::live {

/// sbatch's flags for a job that the hook pins, since only one node has its ratio of memory to
/// CPUs.
inline const std::string pinnable = "-c1 --mem=2G";

/// A cluster whose schedulers never run, so that a pin stays until sjpd takes it off.
[[nodiscard]] inline Options standstill(int release_after_s) {
  return {
      .machine =
          "NodeName=slim CPUs=1024 RealMemory=2097152\n"
          "NodeName=fat CPUs=1024 RealMemory=16777216\n"
          "PartitionName=main Nodes=slim,fat Default=YES DefaultTime=60\n",
      .conf = {"SchedulerParameters=defer,sched_interval=-1,bf_interval=-1"},
      .cloud = true,
      .sjpd = "enforce",
      .settings = {"cadence.queue_poll_interval=1", "cadence.act_interval=1", "recheck.interval=0",
                   "policy.score=\"phi\"", "pin.release_after=" + std::to_string(release_after_s)}};
}

/// Whether `sjpctl status --json` passes a test in jq's language. `host` may be `rig on-backup`.
[[nodiscard]] inline bool status_has(const std::string& test, const std::string& host = "") {
  return attempt(host + " sjpctl status --json | jq -en " + shell_word("input | " + test)).ok();
}

inline void await_status(const std::string& test, const std::string& host = "") {
  await("the status " + test, [&] { return status_has(test, host); });
}

[[nodiscard]] inline bool any_job_is_pinned() {
  return !run("squeue -ht PD -o %n | tr -d '[:space:]'").empty();
}

}  // namespace sjp::live
