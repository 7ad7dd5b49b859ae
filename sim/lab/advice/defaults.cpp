// Defaults for jobs that state no memory or no time.
#include "model/slurm/job_size.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"
#include "sim/lab/advice/candidates.hpp"

namespace sjp {
namespace {

void propose_default_memory(const SiteToday& site, AdviceCandidates& all) {
  const Cluster& cluster = site.today.conf.cluster;
  const auto states_none = [](const TraceJob& job) {
    return job.asked.mem_mb == 0 && !job.all_memory && !job.exclusive;
  };
  if (!cluster.counts_memory || cluster.default_memory.mb > 0 ||
      std::ranges::none_of(site.trace.jobs, states_none))
    return;
  double least_mb = max_job_mb;
  for (const Node& node : cluster.nodes) least_mb = std::min(least_mb, mb_per_cpu(node.capacity));
  const std::int64_t mb = std::max<std::int64_t>(static_cast<std::int64_t>(least_mb), 1);
  all.push_back(
      {.title =
           "Give a job that states no memory " + memory_text(mb) + " a CPU, not its whole node's",
       .knob = "default memory",
       .change = {{EditOf::slurm_conf, "DefMemPerCPU", std::to_string(mb)}},
       .first_steps = {"# Tell the users first: a job that needs more must then ask for it."}});
}

void propose_default_time(const SiteToday& site, AdviceCandidates& all) {
  std::vector<double> runs_s;
  for (const TraceJob& job : site.trace.jobs) {
    if (job.limit_s == 0) runs_s.push_back(static_cast<double>(job.run_s));
  }
  if (!site.trace.has_limits || runs_s.size() * 20 < site.trace.jobs.size()) return;
  const Seconds limit_s =
      divided_up(static_cast<Seconds>(std::ranges::max(runs_s)) + 1, hour_s) * hour_s;
  AdviceCandidate candidate = {
      .title = "Give a job that states no time a limit of " + slurm_duration_text(limit_s) +
               ", which none of them passed",
      .knob = "default time",
      .first_steps = {"# Tell the users first: a job that needs longer must then ask for it."}};
  for (const Partition& partition : site.today.conf.cluster.partitions) {
    if (time_limit_in(partition, {}) > limit_s)
      candidate.change.edits.push_back(
          {EditOf::partition, "DefaultTime", slurm_duration_text(limit_s), partition.name});
  }
  all.push_back(std::move(candidate));
}

}  // namespace

void propose_defaults(const SiteToday& site, AdviceCandidates& all) {
  if (!site.lacks_room() || site.today.replaces_machine) return;
  propose_default_memory(site, all);
  propose_default_time(site, all);
}

}  // namespace sjp
