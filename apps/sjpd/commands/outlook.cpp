#include "apps/sjpd/commands/outlook.hpp"

#include "model/slurm/hostlist.hpp"
#include "model/slurm/job_size.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

std::string what_it_lacks(Cause cause, const Tres& need) {
  const std::string cpus = counted(need.cpus, "CPU");
  switch (cause) {
    case Cause::memory:
      return need.mem_mb > 0 ? "it needs " + memory_text(need.mem_mb) : "it needs all of a node's";
    case Cause::gpus:
      return need.gpus > 0 ? "it needs " + counted(need.gpus, "GPU") : "";
    case Cause::fragmented:
    case Cause::full:
      return "it needs " + cpus;
    default:
      return {};
  }
}

std::string in_time(Time at, Time now) {
  return at <= now ? "at once" : "in " + duration_text(static_cast<double>(at - now));
}

/// By backfill's plan.
std::string start_clause(const RequestContext& context, const Job& job) {
  Names nodes;
  Time start_at = never;
  for (const PlannedStart& planned : context.status.snapshot.queue->plans) {
    if (planned.job != job.id) continue;
    nodes.push_back(context.status.snapshot.cluster->nodes[planned.node].name);
    start_at = planned.start_at;
  }
  if (!nodes.empty())
    return "it should start on " + compress_hostlist(nodes) + " " + in_time(start_at, context.now) +
           ", or sooner if jobs end early";
  return "it will run in " + join(job.detail->request.partitions, " or ") +
         ", but Slurm has not planned when";
}

}  // namespace

std::string outlook_of(const RequestContext& context, const Job& job) {
  const QueueCauses& causes = *context.status.causes;
  const QueueCauses::Entry* const waits = causes.find(job.id);
  if (waits == nullptr) {
    if (job.reason == Reason::held) return "It is held, and cannot start until it is released.";
    if (job.reason == Reason::dependency)
      return "It waits for another job, and cannot start before that.";
    if (job.reason == Reason::begin_time)
      return "It cannot start before its begin time, " +
             in_time(job.detail->eligible_at, context.now) + ".";
    return "It cannot start yet: " + std::string(reason_text(job.reason)) + ".";
  }
  Names details = {
      what_it_lacks(waits->cause, size_of(*job.detail, *context.status.snapshot.cluster)),
      causes.subjects[waits->subject]};
  std::erase(details, "");
  return "It waits because " + std::string(info_of(waits->cause).because) +
         (details.empty() ? "" : " (" + join(details, "; ") + ")") + ", and " +
         start_clause(context, job) + ".";
}

}  // namespace sjp
