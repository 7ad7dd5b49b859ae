#include "model/edit/job_edit.hpp"

#include <algorithm>
#include <cmath>

#include "model/slurm/mark_words.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

const Names& partitions_we_gave(const Mark& mark) {
  for (const Names* given : {&mark.widened, &mark.in, &mark.placed}) {
    if (!given->empty()) return *given;
  }
  return mark.from;
}

}  // namespace

bool is_as_we_left_it(const Job& job) {
  const Mark& mark = job.detail->mark;
  const Request& request = job.detail->request;
  const bool same_nodes = mark.pin.empty() ? request.nodelist.empty() : our_pin(job).has_value();
  return same_nodes && mark.left.empty() && !request.partitions.empty() &&
         same_set(request.partitions, partitions_we_gave(mark));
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
  if (!mark.placed.empty() || !mark.from.empty() || !mark.skipped.empty()) {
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

JobEdit::JobEdit(const Job& job)
    : fields(fields_of(job.detail->request)), mark(job.detail->mark), job_(job) {}

void JobEdit::release_pin() {
  if (!is_as_we_left_it(job_)) mark.left = "changed";
  fields.partitions = unpinned_partitions(job_);
  fields.nodelist.clear();
  if (!mark.widened.empty()) mark.widened = fields.partitions;
  mark.released = std::exchange(mark.pin, {});
  mark.in.clear();
  mark.gathered = false;
  mark.eta_s = mark.restarts = std::nullopt;
  if (is_away(job_)) add_home();
}

void JobEdit::set_partitions(Names partitions) {
  for (Names* given : {&mark.widened, &mark.placed, &mark.from}) {
    if (!given->empty()) *given = partitions;
  }
  fields.partitions = std::move(partitions);
}

void JobEdit::add_home() {
  Names partitions = fields.partitions;
  for (const std::string& name : mark.was) {
    if (!contains(partitions, name)) partitions.push_back(name);
  }
  mark.is_back |= partitions != fields.partitions;
  set_partitions(std::move(partitions));
}

void JobEdit::remember_origin() {
  if (mark.was.empty()) mark.was = unpinned_partitions(job_);
}

JobChange JobEdit::finish(JobId id, ChangeKind kind, std::string why, Time now) const {
  const Request& request = job_.detail->request;
  JobChange change{.job = id,
                   .kind = kind,
                   .before = fields_of(request),
                   .after = fields,
                   .why = std::move(why)};
  Comment comment{.site_text = parse_comment(request.admin_comment).site_text, .mark = mark};
  comment.mark.changed_at = now;
  if (!job_.detail->mark.says.empty()) comment.mark.says = words_for(comment.mark);
  change.after.admin_comment = to_string(comment);
  return change;
}

}  // namespace sjp
