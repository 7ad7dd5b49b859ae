#include "apps/sjpd/commands/views.hpp"

#include <unistd.h>

#include <nlohmann/json.hpp>

#include "io/terminal/program.hpp"
#include "model/daemon/queue_diff.hpp"
#include "model/placement/buckets.hpp"
#include "model/room/queue_summary.hpp"
#include "model/slurm/job_size.hpp"
#include "model/util/format.hpp"

namespace sjp {
namespace {

/// Polling that backs off does no harm for as long as the table stays fresh.
bool is_healthy(const RequestContext& context) {
  const auto& problems = context.status.problems;
  return problems.size() == problems.count(Part::polling) && !context.is_stale();
}

Json problems_of(const RequestContext& context) {
  Json problems = Json::array();
  for (const auto& [part, problem] : context.status.problems) {
    problems.push_back(
        {{"part", to_string(part)}, {"since_at", problem.since}, {"text", problem.text}});
  }
  return problems;
}

/// Only the causes that have any.
Json by_cause(const ByCause& amounts) {
  Json json = Json::object();
  for (const CauseInfo& info : all_causes) {
    if (amounts[info.cause] > 0) json[info.name] = std::llround(amounts[info.cause]);
  }
  return json;
}

Json warnings_of(const RequestContext& context) {
  Json warnings = Json::array();
  for (const Event& event : context.status.warnings) {
    warnings.push_back({{"at", event.at}, {"text", std::get<Notice>(event.what).text}});
  }
  return warnings;
}

Json cluster_of(const RequestContext& context) {
  if (!context.has_data()) return nullptr;
  const Status& status = context.status;
  const Sample& sample = status.sample;
  const auto& scored = status.table.site->scored;
  std::int64_t capped_jobs = 0;
  for (const Job& job : status.snapshot.queue->jobs)
    capped_jobs += is_capped(job) ? job.detail->job_count() : 0;
  return {{"name", status.snapshot.cluster->name},
          {"nodes", scored.size()},
          {"managed_nodes", std::ranges::count(scored, 1)},
          {"cpus", sample.capacity.cpus},
          {"allocated_cpus", sample.allocated.cpus},
          {"free_cpus", sample.free_cpus},
          {"usable_cpus", rounded(sample.usable_cpus)},
          {"stranded_cpus", rounded(sample.stranded_cpus)},
          {"mem_mb", sample.capacity.mem_mb},
          {"allocated_mem_mb", sample.allocated.mem_mb},
          {"running_jobs", sample.running_jobs},
          {"waiting_jobs", sample.waiting_jobs},
          {"pinned_jobs", sample.pinned_jobs},
          {"capped_jobs", capped_jobs},
          {"lent_jobs", std::ranges::count_if(status.snapshot.queue->jobs, is_on_loan)},
          {"nodes_age_s", context.now - status.table.nodes_read_at},
          {"queue_age_s", context.now - status.table.queue_read_at},
          {"table_version", status.table.version},
          {"gpus", status.snapshot.cluster->capacity().gpus},
          {"waiting_jobs_by_cause", by_cause(status.causes->counts.waiting_jobs)},
          {"idle_gpus_by_cause", by_cause(status.causes->counts.idle_gpus)}};
}

/// Such as `1024-2048` or `24576+`: from the first figure up to but not including the second.
std::string range_text(const std::vector<double>& edges, std::size_t bucket) {
  const std::string from = shortest(bucket == 0 ? 0 : edges[bucket - 1]);
  return bucket == edges.size() ? from + "+" : from + "-" + shortest(edges[bucket]);
}

Json counts_of(const std::map<std::string, std::int64_t>& counts, const char* key,
               const char* unit) {
  Json rows = Json::array();
  for (const auto& [name, count] : counts) rows.push_back({{key, name}, {unit, count}});
  return rows;
}

}  // namespace

Json job_view(const RequestContext& context, const Job& job, const Viewer& viewer) {
  const JobDetail& detail = *job.detail;
  const Tres size = size_of(detail, *context.status.snapshot.cluster);
  const bool pending = job.state == JobState::pending;
  const Time waited_until = pending || detail.start_at == 0 ? context.now : detail.start_at;
  const QueueCauses::Entry* const waits = pending ? context.status.causes->find(job.id) : nullptr;
  return {{"job", to_string(job.id)},
          {"name", viewer.sees_names ? Json(detail.name) : Json()},
          {"user", viewer.sees_names ? Json(detail.user) : Json()},
          {"account", detail.request.account},
          {"state", state_text(job.state)},
          {"reason", pending ? Json(reason_text(job)) : Json()},
          {"partitions", detail.request.partitions},
          {"cpus", size.cpus},
          {"mem_mb", size.mem_mb},
          {"limit_s", time_or_null(detail.request.time_limit_s.value_or(unlimited))},
          {"waited_s", std::max<Seconds>(0, waited_until - detail.eligible_at)},
          {"pin", our_pin(job).value_or("")},
          {"gpus", size.gpus},
          {"cause", waits != nullptr ? Json(info_of(waits->cause).name) : Json()}};
}

Json status_view(const RequestContext& context, const Viewer& viewer) {
  const Status& status = context.status;
  const GeneralSettings& general = context.settings().general;
  return {{"version", version()},
          {"pid", getpid()},
          {"now_at", context.now},
          {"started_at", status.started_at},
          {"mode", to_string(general.mode)},
          {"mode_source", context.mode_source},
          {"only_accounts", context.settings().policy.only_accounts},
          {"healthy", is_healthy(context)},
          {"stale", context.is_stale()},
          {"paused", status.paused},
          {"disabled", status.disabled},
          {"standby", status.standby},
          {"dry_run", status.dry_run},
          {"demo_speed", context.demo_speed > 0 ? Json(context.demo_speed) : Json()},
          {"guard", to_string(status.guard)},
          {"raised_caps", status.raised_caps.size()},
          {"config", context.config_path},
          {"state_dir", general.state_dir},
          {"disable_file", general.disable_file},
          {"database", general.database},
          {"cluster", cluster_of(context)},
          {"problems", problems_of(context)},
          {"warnings", viewer.is_trusted ? warnings_of(context) : Json::array()},
          {"slurm_is_newer",
           context.has_data() && status.snapshot.cluster->version > newest_tested_slurm}};
}

Json nodes_view(const RequestContext& context) {
  context.require_data();
  const Cluster& cluster = *context.status.snapshot.cluster;
  const std::vector<Names> partitions = partitions_by_node(cluster);
  Json rows = Json::array();
  for (NodeIndex node = 0; node < cluster.nodes.size(); ++node) {
    const NodeFigures figures = figures_of(context, node);
    rows.push_back({{"node", cluster.nodes[node].name},
                    {"state", figures.state},
                    {"managed", context.status.table.site->scored[node] != 0},
                    {"cpus", figures.capacity.cpus},
                    {"allocated_cpus", figures.allocated.cpus},
                    {"free_cpus", figures.free.cpus},
                    {"mem_mb", figures.capacity.mem_mb},
                    {"free_mem_mb", figures.free.mem_mb},
                    {"usable_cpus", rounded(figures.usable_cpus)},
                    {"stranded_cpus", rounded(figures.stranded_cpus)},
                    {"partitions", partitions[node]}});
  }
  return rows;
}

Json table_view(const RequestContext& context) {
  context.require_data();
  const Site& site = *context.status.table.site;
  const BucketSettings& buckets = site.settings.policy.buckets;
  Json rows = Json::array();
  for (const BucketRow& row : bucket_rows(context.status.table)) {
    Json costs = Json::object();
    for (std::size_t at = 0; at < row.costs.size(); ++at) {
      if (row.costs[at]) costs[site.cluster.partitions[at].name] = rounded(*row.costs[at]);
    }
    rows.push_back({{"mb_per_cpu", range_text(buckets.mem_per_cpu, row.mem_bucket)},
                    {"cpus", range_text(buckets.cpus, row.cpu_bucket)},
                    {"typical_cpus", row.typical.cpus},
                    {"typical_mem_mb", row.typical.mem_mb},
                    {"room", !costs.empty()},
                    {"allowed", row.allowed},
                    {"costs", costs}});
  }
  return rows;
}

Json pins_view(const RequestContext& context, const Viewer& viewer) {
  context.require_data();
  Json rows = Json::array();
  for (const Job& job : context.status.snapshot.queue->jobs) {
    if (!our_pin(job) || !viewer.sees(job.detail->request.uid)) continue;
    Json row = job_view(context, job, viewer);
    row["from"] = job.detail->mark.from;
    row["waits_for_room"] = job.detail->mark.eta_s.has_value();
    rows.push_back(std::move(row));
  }
  return rows;
}

Json stats_view(const RequestContext& context) {
  const Status& status = context.status;
  Json calls = Json::array();
  for (const auto& [name, cost] : status.costs) {
    const double mean_s = cost.total_s / static_cast<double>(std::max<std::int64_t>(cost.calls, 1));
    calls.push_back({{"call", name},
                     {"count", cost.calls},
                     {"failures", cost.failures},
                     {"last_ms", rounded(1000 * cost.last_s)},
                     {"mean_ms", rounded(1000 * mean_s)},
                     {"max_ms", rounded(1000 * cost.max_s)},
                     {"total_ms", rounded(1000 * cost.total_s)}});
  }
  Json changes = Json::array();
  for (const auto& [what, count] : status.counters.changes) {
    changes.push_back(
        {{"kind", to_string(what.first)}, {"outcome", to_string(what.second)}, {"count", count}});
  }
  return {{"started_at", status.started_at},
          {"node_poll_interval_s", rounded(status.node_poll_interval_s)},
          {"queue_poll_interval_s", rounded(status.queue_poll_interval_s)},
          {"backing_off", status.backing_off},
          {"queued_changes", status.queued_changes},
          {"pulses", status.counters.pulses},
          {"events_lost", status.counters.events_lost},
          {"calls", calls},
          {"placements", counts_of(status.counters.placements, "outcome", "jobs")},
          {"observations", counts_of(status.counters.hypothetical_placements, "outcome", "jobs")},
          {"changes", changes},
          {"actors", counts_of(status.restarts, "actor", "restarts")}};
}

}  // namespace sjp
