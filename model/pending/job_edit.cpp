#include "model/pending/job_edit.hpp"

#include <algorithm>
#include <cmath>

#include "model/util/strings.hpp"

namespace sjp {
namespace {

Names partitions_we_gave(const Mark& mark) {
  for (const std::string_view key : {"widened", "in", "placed", "from"}) {
    if (mark.has(key)) return mark.list(key);
  }
  return {};
}

}  // namespace

bool is_as_we_left_it(const Job& job) {
  const Mark& mark = job.detail->mark;
  const Request& request = job.detail->request;
  const bool same_nodes = mark.has("pin") ? our_pin(job).has_value() : request.nodelist.empty();
  return same_nodes && !mark.has("left") && !request.partitions.empty() &&
         same_set(request.partitions, partitions_we_gave(mark));
}

Names unpinned_partitions(const Job& job) {
  const JobDetail& detail = *job.detail;
  const bool narrowed = detail.mark.has("in") && detail.mark.has("from") && is_as_we_left_it(job);
  return narrowed ? detail.mark.list("from") : detail.request.partitions;
}

Time settles_at(const Job& job, const Settings& settings) {
  const auto changed_at = job.detail->mark.number("at");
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
    const bool was_stated = mark.has("from");
    if (!was_stated && request.memory == default_memory(cluster, partition)) request.memory.reset();
    if (!partition.default_time_s && request.time_limit_s == partition.max_time_s) {
      request.time_limit_s.reset();
    }
  }
  if (mark.has("placed") || mark.has("from") || mark.has("skipped")) {
    request.partitions = mark.list("asked");
  } else if (only_in_default && cluster.find_partition(request.partitions.front())) {
    request.partitions.clear();
  }
  if (request.nodelist.size() == 1 && request.nodelist.front() == mark.text("pin")) {
    request.nodelist.clear();
  }
  return request;
}

JobEdit::JobEdit(const Job& job)
    : fields(fields_of(job.detail->request)), mark(job.detail->mark), job_(job) {}

void JobEdit::release_pin() {
  if (!is_as_we_left_it(job_)) mark.set("left", "changed");
  fields.partitions = unpinned_partitions(job_);
  fields.nodelist.clear();
  if (mark.has("widened")) mark.set("widened", join(fields.partitions));
  mark.rename("pin", "released").erase("in").erase("eta").erase("gathered").erase("run");
}

void JobEdit::remember_origin() {
  if (!mark.has("was")) mark.set("was", join(unpinned_partitions(job_)));
}

JobChange JobEdit::finish(JobId id, ChangeKind kind, std::string why, Time now) const {
  const Request& request = job_.detail->request;
  JobChange change{.job = id,
                   .kind = kind,
                   .before = fields_of(request),
                   .after = fields,
                   .why = std::move(why)};
  Comment comment{.site_text = parse_comment(request.admin_comment).site_text, .mark = mark};
  comment.mark.erase("at").set("at", std::to_string(now));
  change.after.admin_comment = to_string(comment);
  return change;
}

}  // namespace sjp
