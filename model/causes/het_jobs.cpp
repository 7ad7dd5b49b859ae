#include "model/causes/het_jobs.hpp"

namespace sjp {
namespace {

/// `latency` if nothing holds them.
Diagnosis diagnosis_of_all(const Moment& moment, std::span<PendingJobs* const> components) {
  Tres wanted;
  NodeSet nodes(moment.sizes.size());
  for (const PendingJobs* one : components) {
    if (one->diagnosis.cause != Cause::latency)
      return {one->diagnosis.cause, "another component of its heterogeneous job"};
    wanted += one->required->own.front().total;
    nodes |= one->required->nodes;
  }
  Tres free;
  nodes.for_each_also_in(moment.open, [&](NodeIndex node) { free += moment.free[node]; });
  if (free.covers(wanted)) return {};
  return {free.cpus < wanted.cpus       ? Cause::full
          : free.mem_mb < wanted.mem_mb ? Cause::memory
                                        : Cause::gpus,
          "the components of a heterogeneous job, which must all start at once"};
}

}  // namespace

void hold_components_together(const Moment& moment, std::span<PendingJobs> queue) {
  std::map<std::uint32_t, std::vector<PendingJobs*>> by_job;
  for (PendingJobs& pending : queue) {
    if (pending.het_job != 0) by_job[pending.het_job].push_back(&pending);
  }
  for (const auto& [job, components] : by_job) {
    const Diagnosis of_all = diagnosis_of_all(moment, components);
    for (PendingJobs* one : components) {
      if (one->diagnosis.cause == Cause::latency) one->diagnosis = of_all;
    }
  }
}

}  // namespace sjp
