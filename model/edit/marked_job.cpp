#include "model/edit/marked_job.hpp"

#include <algorithm>

#include "model/slurm/job_size.hpp"
#include "model/util/strings.hpp"

namespace sjp {

bool is_as_we_left_it(const Job& job) {
  const Mark& mark = job.detail->mark;
  const Request& request = job.detail->request;
  const bool same_nodes = mark.pin.empty() ? request.nodelist.empty() : our_pin(job).has_value();
  return same_nodes && mark.is_tended() && !mark.qos && !request.partitions.empty() &&
         same_set(request.partitions, mark.given());
}

Names unpinned_partitions(const Job& job) {
  const JobDetail& detail = *job.detail;
  const bool narrowed =
      !detail.mark.in.empty() && !detail.mark.from.empty() && is_as_we_left_it(job);
  return narrowed ? detail.mark.from : detail.request.partitions;
}

bool is_away(const Job& job) {
  const Mark& mark = job.detail->mark;
  if (mark.was.empty() || job.state != JobState::pending) return false;
  const Names& has = mark.in.empty() ? job.detail->request.partitions : mark.from;
  return std::ranges::any_of(mark.was, [&](const auto& name) { return !contains(has, name); }) &&
         is_as_we_left_it(job);
}

Time settles_at(const Job& job, const Settings& settings) {
  const auto changed_at = job.detail->mark.changed_at;
  if (!changed_at || job.evaluated_at > *changed_at) return 0;
  return *changed_at + settings.recheck.settle_max_s;
}

Time starves_at(const Job& job, const Site& site) {
  const StarvationSettings& budget = site.settings.starvation;
  if (!budget.enabled || job.detail->eligible_at >= never) return never;
  const double ratio = mb_per_cpu(least_need(job.detail->request, site.cluster));
  const double hours = ratio >= budget.fat_ratio_threshold ? budget.fat_hours : budget.slim_hours;
  return job.detail->eligible_at + static_cast<Seconds>(std::min(hours * hour_s, 1e12)) + 1;
}

std::vector<JobId> ids_of(const Job& job, std::size_t most) {
  const std::vector<std::uint32_t>& tasks = job.detail->queued_tasks;
  if (tasks.empty()) return {job.id};
  std::vector<JobId> ids;
  for (std::size_t index = 0; index < std::min(most, tasks.size()); ++index) {
    ids.push_back({.number = job.id.number, .task = tasks[index]});
  }
  return ids;
}

Request as_submitted(const Job& job, const Site& site) {
  const Mark& mark = job.detail->mark;
  Request request = job.detail->request;
  const Cluster& cluster = site.cluster;
  bool only_in_default = request.partitions.size() == 1;
  // The queue does not say whether memory and time were stated or filled in, and what was filled
  // in would follow the job to another partition. So take as filled in whatever could have been.
  for (const std::string& name : job.detail->request.partitions) {
    const auto index = cluster.find_partition(name);
    if (!index) continue;
    const Partition& partition = cluster.partitions[*index];
    only_in_default &= partition.is_default;
    const bool was_stated = !mark.from.empty();
    if (!was_stated && request.memory == default_memory(cluster, partition)) request.memory.reset();
    if (!partition.default_time_s && request.time_limit_s == partition.max_time_s) {
      request.time_limit_s.reset();
    }
  }
  if (mark.state() != Mark::State::unseen) {
    if (mark.asked.empty())
      request.routed_to = mark.was.empty() ? unpinned_partitions(job) : mark.was;
    request.partitions = mark.asked;
  } else if (only_in_default && cluster.find_partition(request.partitions.front())) {
    request.partitions.clear();
  }
  if (request.nodelist.size() == 1 && request.nodelist.front() == mark.pin) {
    request.nodelist.clear();
  }
  return request;
}

}  // namespace sjp
