#include "apps/sjpd/http/live_view.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "apps/sjpd/commands/loans.hpp"
#include "io/journal/reader.hpp"
#include "model/slurm/hostlist.hpp"
#include "model/util/error.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr std::size_t nodes_per_page = 24;
constexpr std::size_t max_pending_shown = 25;
constexpr std::size_t max_reservations_shown = 20;

Json json_of(const Tres& amount) {
  return {{"cpus", amount.cpus}, {"mem_mb", amount.mem_mb}, {"gpus", amount.gpus}};
}

class LiveView {
 public:
  LiveView(const RequestContext& context, const ViewFilter& filter, const Viewer& viewer)
      : context_(context),
        filter_(filter),
        viewer_(viewer),
        snapshot_(context.status.snapshot),
        partitions_(partitions_by_node(*snapshot_.cluster)),
        jobs_(partitions_.size()),
        reserved_(partitions_.size()),
        node_text_(lower_case(trim(filter.node))) {
    if (node_text_.find_first_of("[, ") != npos) {
      const Names hosts =
          try_expand_hostlist(node_text_, 2 * partitions_.size() + 1024).value_or(Names{});
      named_nodes_.emplace(hosts.begin(), hosts.end());
    }
    for (const Job& job : snapshot_.queue->jobs) {
      if (job.state != JobState::running) continue;
      for (const NodeAllocation& share : job.detail->shares)
        jobs_[share.node].emplace_back(&job, share.held);
    }
    for (const Reservation& reservation : *snapshot_.reservations) {
      if (reservation.start_at > context.now || reservation.end_at <= context.now) continue;
      for (const Reservation::Part& part : reservation.parts) {
        reserved_[part.node].push_back(reservation.name);
      }
    }
  }

  void add_choices(Json& view) const {
    std::set<std::string_view> accounts;
    std::set<std::string_view> users;
    for (const Job& job : snapshot_.queue->jobs) {
      if (!job.detail->request.account.empty()) accounts.insert(job.detail->request.account);
      if (viewer_.sees_names) users.insert(job.detail->user);
    }
    Names partitions;
    for (const Partition& each : snapshot_.cluster->partitions) partitions.push_back(each.name);
    view["choices"] = {{"partition", partitions}, {"account", accounts}, {"user", users}};
  }

  void add_nodes(Json& view) const {
    std::vector<std::pair<NodeIndex, NodeFigures>> nodes;
    for (NodeIndex node = 0; node < partitions_.size(); ++node) {
      if (passes(node)) nodes.emplace_back(node, figures_of(context_, node));
    }
    view["totals"] = totals_of(nodes);
    if (filter_.most_stranded_first) {
      std::ranges::stable_sort(nodes, std::greater(),
                               [](const auto& node) { return node.second.stranded_cpus; });
    }
    const std::size_t last = std::max<std::size_t>(nodes.size(), 1) - 1;
    const std::size_t first = std::min(filter_.first, last) / nodes_per_page * nodes_per_page;
    Json map = Json::array();
    Json page = Json::array();
    for (std::size_t at = 0; at < nodes.size(); ++at) {
      const auto& [node, figures] = nodes[at];
      map.push_back({snapshot_.cluster->nodes[node].name, figures.capacity.cpus,
                     figures.allocated.cpus, figures.withheld.cpus,
                     rounded(figures.stranded_cpus, 0), figures.state == "unavailable"});
      if (at >= first && at < first + nodes_per_page) page.push_back(node_view(node, figures));
    }
    view["first"] = first;
    view["page_size"] = nodes_per_page;
    view["map"] = std::move(map);
    view["nodes"] = std::move(page);
  }

  /// Pinned jobs first, and then by falling priority.
  void add_pending(Json& view) const {
    std::vector<std::tuple<bool, std::int64_t, const Job*>> pending;
    ByCause waiting_jobs;
    std::int64_t pinned_jobs = 0;
    for (const Job& job : snapshot_.queue->jobs) {
      if (job.state == JobState::pending && passes(job) &&
          in_partition(job.detail->request.partitions)) {
        pending.emplace_back(!our_pin(job), -std::int64_t{job.priority}, &job);
        pinned_jobs += our_pin(job) ? 1 : 0;
        if (const QueueCauses::Entry* const waits = context_.status.causes->find(job.id))
          waiting_jobs[waits->cause] += job.detail->job_count();
      }
    }
    view["pending_jobs"] = pending.size();
    view["pinned_jobs"] = pinned_jobs;
    view["causes"] = causes_view(waiting_jobs);
    const std::size_t shown = std::min(pending.size(), max_pending_shown);
    std::ranges::partial_sort(pending, pending.begin() + static_cast<std::ptrdiff_t>(shown));
    Json& rows = view["pending"] = Json::array();
    for (std::size_t at = 0; at < shown; ++at) {
      const Job& job = *std::get<const Job*>(pending[at]);
      const std::optional<Refusal> refusal = refusal_of(context_, job);
      rows.push_back(job_view(context_, job, viewer_));
      rows.back()["no_loan"] = refusal > Refusal::none ? Json(info_of(*refusal).name) : Json();
    }
  }

  void add_reservations(Json& view) const {
    Reservations reservations = *snapshot_.reservations;
    std::ranges::sort(reservations, {}, &Reservation::start_at);
    Json& rows = view["reservations"] = Json::array();
    for (const Reservation& reservation : reservations) {
      if (reservation.end_at <= context_.now || rows.size() == max_reservations_shown) continue;
      std::int64_t cpus = 0;
      for (const Reservation::Part& part : reservation.parts) cpus += part.cpus;
      rows.push_back({{"name", reservation.name},
                      {"start_at", reservation.start_at},
                      {"end_at", time_or_null(reservation.end_at)},
                      {"nodes", reservation.parts.size()},
                      {"cpus", cpus}});
    }
  }

 private:
  /// Without a filter they are of the managed nodes, as in `sjpctl status`.
  [[nodiscard]] Json totals_of(const std::vector<std::pair<NodeIndex, NodeFigures>>& nodes) const {
    NodeFigures sum;
    for (const auto& [node, figures] : nodes) {
      if (!filter_.narrows() && context_.status.table.site->scored[node] == 0) continue;
      sum.capacity += figures.capacity;
      sum.allocated += figures.allocated;
      sum.free += figures.free;
      sum.stranded_cpus += figures.stranded_cpus;
    }
    return {{"capacity", json_of(sum.capacity)},
            {"allocated", json_of(sum.allocated)},
            {"free_cpus", sum.free.cpus},
            {"stranded_cpus", rounded(sum.stranded_cpus, 0)}};
  }

  [[nodiscard]] Json causes_view(const ByCause& waiting_jobs) const {
    Json rows = Json::array();
    for (const CauseInfo& info : all_causes) {
      rows.push_back({{"cause", info.name},
                      {"label", info.label},
                      {"because", info.because},
                      {"waiting_jobs", waiting_jobs[info.cause]},
                      {"idle_cpus", context_.status.causes->counts.idle_cpus[info.cause]}});
    }
    return rows;
  }

  [[nodiscard]] bool in_partition(const Names& partitions) const {
    return filter_.partition.empty() || contains(partitions, filter_.partition);
  }

  [[nodiscard]] bool passes(const Job& job) const {
    return (filter_.account.empty() || job.detail->request.account == filter_.account) &&
           (filter_.user.empty() || job.detail->user == filter_.user);
  }

  [[nodiscard]] bool passes(NodeIndex node) const {
    const std::string name = lower_case(snapshot_.cluster->nodes[node].name);
    return in_partition(partitions_[node]) &&
           (named_nodes_ ? named_nodes_->contains(name) : name.find(node_text_) != npos) &&
           ((filter_.account.empty() && filter_.user.empty()) ||
            std::ranges::any_of(jobs_[node], [&](const auto& on) { return passes(*on.first); }));
  }

  [[nodiscard]] Json node_view(NodeIndex node, const NodeFigures& figures) const {
    Json jobs = Json::array();
    for (const auto& [job, held] : jobs_[node]) {
      jobs.push_back({{"job", to_string(job->id)},
                      {"user", viewer_.sees_names ? Json(job->detail->user) : Json()},
                      {"account", job->detail->request.account},
                      {"held", json_of(held)},
                      {"passes", passes(*job)}});
    }
    return {{"node", snapshot_.cluster->nodes[node].name},
            {"partitions", partitions_[node]},
            {"state", figures.state},
            {"reservations", reserved_[node]},
            {"capacity", json_of(figures.capacity)},
            {"allocated", json_of(figures.allocated)},
            {"withheld", json_of(figures.withheld)},
            {"free", json_of(figures.free)},
            {"stranded_cpus", rounded(figures.stranded_cpus, 0)},
            {"jobs", std::move(jobs)}};
  }

  const RequestContext& context_;
  const ViewFilter& filter_;
  const Viewer& viewer_;
  const Snapshot& snapshot_;
  // Each has an item for each node.
  std::vector<Names> partitions_;
  std::vector<std::vector<std::pair<const Job*, Tres>>> jobs_;
  std::vector<Names> reserved_;
  std::string node_text_;
  /// If the text is a list or a range.
  std::optional<std::set<std::string>> named_nodes_;
};

}  // namespace

Json live_view(const RequestContext& context, const ViewFilter& filter, const Viewer& viewer) {
  // Filtering would tell whose each job is.
  if (!viewer.sees_names && !filter.user.empty()) {
    throw UsageError("filtering by user needs general.show_names");
  }
  Json view = {{"status", status_view(context, viewer)},
               {"shows_names", viewer.sees_names},
               {"typical_mb_per_cpu", context.settings().policy.demand_median}};
  if (context.has_data()) {
    const LiveView parts(context, filter, viewer);
    parts.add_choices(view);
    parts.add_nodes(view);
    parts.add_pending(view);
    parts.add_reservations(view);
  }
  return view;
}

Json trend_view(const RequestContext& context) {
  constexpr Seconds step_s = 5 * minute_s;
  struct Sums {
    double samples = 0;
    double cpus = 0;
    double allocated_cpus = 0;
    double stranded_cpus = 0;
    double waiting_jobs = 0;
  };
  const std::string& database = context.settings().general.database;
  std::map<Time, Sums> steps;
  for (const auto& [at, sample] : JournalReader(database).samples({.since = context.now - day_s})) {
    Sums& sums = steps[at - at % step_s];
    ++sums.samples;
    sums.cpus += sample.capacity.cpus;
    sums.allocated_cpus += sample.allocated.cpus;
    sums.stranded_cpus += sample.stranded_cpus;
    sums.waiting_jobs += sample.waiting_jobs;
  }
  Json points = Json::array();
  for (const auto& [at, sums] : steps) {
    points.push_back({{"at", at},
                      {"cpus", rounded(sums.cpus / sums.samples)},
                      {"allocated_cpus", rounded(sums.allocated_cpus / sums.samples)},
                      {"stranded_cpus", rounded(sums.stranded_cpus / sums.samples)},
                      {"waiting_jobs", rounded(sums.waiting_jobs / sums.samples)}});
  }
  return {{"now_at", context.now}, {"step_s", step_s}, {"points", std::move(points)}};
}

}  // namespace sjp
