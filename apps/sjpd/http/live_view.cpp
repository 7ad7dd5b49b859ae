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

/// For each node, whether the text names it. Throws `Error` for a host range that is malformed.
std::vector<bool> nodes_named(const Cluster& cluster, const std::string& typed) {
  const std::string text = lower_case(typed);
  const bool is_list = text.find_first_of("[], ") != npos;
  const Names hosts = is_list ? expand_hostlist(text, 2 * cluster.nodes.size() + 10'000) : Names{};
  const std::set<std::string_view> listed(hosts.begin(), hosts.end());
  std::vector<bool> named;
  for (const Node& node : cluster.nodes) {
    const std::string name = lower_case(node.name);
    named.push_back(is_list ? listed.contains(name) : name.find(text) != npos);
  }
  return named;
}

class LiveView {
 public:
  LiveView(const RequestContext& context, const ViewFilter& filter, std::vector<bool> named_nodes,
           const Viewer& viewer)
      : context_(context),
        filter_(filter),
        viewer_(viewer),
        snapshot_(context.status.snapshot),
        partitions_(partitions_by_node(*snapshot_.cluster)),
        jobs_(partitions_.size()),
        reserved_(partitions_.size()),
        in_place_(std::move(named_nodes)) {
    for (NodeIndex node = 0; node < partitions_.size(); ++node) {
      if (!filter.partition.empty() && !contains(partitions_[node], filter.partition))
        in_place_[node] = false;
      if (!in_place_[node]) continue;
      names_in_place_.insert(snapshot_.cluster->nodes[node].name);
      partitions_in_place_.insert(partitions_[node].begin(), partitions_[node].end());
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
      if (in_place_[node]) nodes.emplace_back(node, figures_of(context_, node));
    }
    view["totals"] = totals_of(nodes);
    if (filter_.is_by_owner()) {
      std::erase_if(nodes, [&](const auto& node) {
        return std::ranges::none_of(jobs_[node.first],
                                    [&](const auto& on) { return is_owned(*on.first); });
      });
    }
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
      if (job.state == JobState::pending && is_owned(job) && waits_for_place(job.detail->request)) {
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
    std::int64_t count = 0;
    for (Reservation& reservation : reservations) {
      std::erase_if(reservation.parts,
                    [&](const Reservation::Part& part) { return !in_place_[part.node]; });
      if (reservation.end_at <= context_.now ||
          (filter_.is_by_place() && reservation.parts.empty()))
        continue;
      ++count;
      if (rows.size() == max_reservations_shown) continue;
      std::int64_t cpus = 0;
      for (const Reservation::Part& part : reservation.parts) cpus += part.cpus;
      rows.push_back({{"name", reservation.name},
                      {"start_at", reservation.start_at},
                      {"end_at", time_or_null(reservation.end_at)},
                      {"nodes", reservation.parts.size()},
                      {"cpus", cpus}});
    }
    view["reservation_count"] = count;
  }

 private:
  /// Without a filter they are of the managed nodes, as in `sjpctl status`. Under a filter by
  /// account or user, `owned` is the part of `allocated` that those jobs hold.
  [[nodiscard]] Json totals_of(const std::vector<std::pair<NodeIndex, NodeFigures>>& nodes) const {
    const bool is_filtered = filter_.is_by_owner() || filter_.is_by_place();
    NodeFigures sum;
    Tres owned;
    std::int64_t count = 0;
    for (const auto& [node, figures] : nodes) {
      if (!is_filtered && context_.status.table.site->scored[node] == 0) continue;
      ++count;
      sum.capacity += figures.capacity;
      sum.allocated += figures.allocated;
      sum.free += figures.free;
      sum.stranded_cpus += figures.stranded_cpus;
      for (const auto& [job, held] : jobs_[node]) {
        if (is_owned(*job)) owned += held;
      }
    }
    return {{"nodes", count},
            {"capacity", json_of(sum.capacity)},
            {"allocated", json_of(sum.allocated)},
            {"owned", filter_.is_by_owner() ? json_of(owned) : Json()},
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

  [[nodiscard]] bool is_owned(const Job& job) const {
    return (filter_.account.empty() || job.detail->request.account == filter_.account) &&
           (filter_.user.empty() || job.detail->user == filter_.user);
  }

  /// A job that names its nodes waits for those, and any other for those of its partitions.
  [[nodiscard]] bool waits_for_place(const Request& request) const {
    if (!filter_.partition.empty() && !contains(request.partitions, filter_.partition))
      return false;
    if (filter_.node.empty()) return true;
    const bool names_all = std::ssize(request.nodelist) >= std::max(request.min_nodes, 1);
    const std::set<std::string_view>& wanted = names_all ? names_in_place_ : partitions_in_place_;
    return std::ranges::any_of(names_all ? request.nodelist : request.partitions,
                               [&](const std::string& name) { return wanted.contains(name); });
  }

  [[nodiscard]] Json node_view(NodeIndex node, const NodeFigures& figures) const {
    Json jobs = Json::array();
    for (const auto& [job, held] : jobs_[node]) {
      jobs.push_back({{"job", to_string(job->id)},
                      {"user", viewer_.sees_names ? Json(job->detail->user) : Json()},
                      {"account", job->detail->request.account},
                      {"held", json_of(held)},
                      {"passes", is_owned(*job)}});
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
  /// It passes the filters by partition and by node.
  std::vector<bool> in_place_;

  std::set<std::string_view> names_in_place_;
  std::set<std::string_view> partitions_in_place_;
};

}  // namespace

Json live_view(const RequestContext& context, ViewFilter filter, const Viewer& viewer) {
  Json view = {{"status", status_view(context, viewer)},
               {"shows_names", viewer.sees_names},
               {"typical_mb_per_cpu", context.settings().policy.demand_median},
               {"refused", Json::object()}};
  // Filtering would tell whose each job is.
  if (!viewer.sees_names && !filter.user.empty()) {
    view["refused"]["user"] = "users are not named here unless general.show_names is set";
    filter.user.clear();
  }
  if (context.has_data()) {
    const Cluster& cluster = *context.status.snapshot.cluster;
    std::vector<bool> named(cluster.nodes.size(), true);
    filter.node = std::string(trim(filter.node));
    try {
      named = nodes_named(cluster, filter.node);
    } catch (const Error& error) {
      view["refused"]["node"] = error.what();
      filter.node.clear();
    }
    const LiveView parts(context, filter, std::move(named), viewer);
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
