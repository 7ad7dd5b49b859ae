#include "sim/lab/workloads/synthetic.hpp"

#include <algorithm>
#include <array>

#include "io/slurm_conf/slurm_conf.hpp"
#include "sim/lab/workloads/generators.hpp"

namespace sjp {

std::string_view to_string(WorkloadKind kind) {
  constexpr std::array names = {"lab", "slim-fat", "slim-fat-arrays", "gpu-mix"};
  return names.at(static_cast<std::size_t>(kind));
}

std::optional<WorkloadKind> parse_workload(std::string_view name) {
  for (const WorkloadKind kind : {WorkloadKind::lab, WorkloadKind::slim_fat,
                                  WorkloadKind::slim_fat_arrays, WorkloadKind::gpu_mix}) {
    if (name == to_string(kind)) return kind;
  }
  return std::nullopt;
}

Trace draw_workload(const WorkloadSpec& spec) {
  constexpr Time first_monday_of_2023 = 1672617600;
  Trace trace = spec.kind == WorkloadKind::lab       ? draw_lab(spec)
                : spec.kind == WorkloadKind::gpu_mix ? draw_gpu_mix(spec)
                                                     : draw_slim_fat(spec);
  std::ranges::stable_sort(trace.jobs, {}, &TraceJob::submit_at);
  std::uint32_t number = 0;
  for (TraceJob& job : trace.jobs) {
    // The tasks of an array were drawn together, for one second, and so are still neighbours.
    job.id.number = job.id.task == JobId::no_task || job.id.task == 0 ? ++number : number;
    job.submit_at += first_monday_of_2023;
    job.eligible_at = job.submit_at;
  }
  trace.synthetic = true;
  trace.rows = std::ssize(trace.jobs);
  return trace;
}

SlurmConf machine_of(WorkloadKind kind) { return parse_slurm_conf(conf_of(kind)); }

Accounting accounting_of(WorkloadKind kind) {
  if (kind != WorkloadKind::lab) return {};
  return {
      .qos = {{.name = "low"}, {.name = "mid", .priority = 50}, {.name = "high", .priority = 100}}};
}

}  // namespace sjp
