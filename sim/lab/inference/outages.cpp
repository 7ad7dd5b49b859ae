// Nodes that were evidently out of service: all of a partition's, or a few.
#include <fmt/core.h>

#include <set>

#include "model/slurm/hostlist.hpp"
#include "model/slurm/node_set.hpp"
#include "model/util/format.hpp"
#include "model/util/time_format.hpp"
#include "sim/lab/inference/clues.hpp"
#include "sim/replay/users.hpp"

namespace sjp {
namespace {

constexpr Seconds shortest_outage_s = 30 * minute_s;
/// Each is held against every unexplained stretch.
constexpr std::size_t most_outages_tried = 40;

struct Downtime {
  Period period;
  NodeSet nodes;
  /// What ranks it before its waiting is known.
  double weight = 0;
  std::string evidence;
};

void claim_downtimes(Clues& clues, std::vector<Downtime> all) {
  const Cluster& cluster = clues.scenario.conf.cluster;
  std::ranges::stable_sort(all, std::greater{}, &Downtime::weight);
  all.resize(std::min(all.size(), most_outages_tried));
  for (const Downtime& one : all) {
    Names names;
    one.nodes.for_each([&](NodeIndex node) { names.push_back(cluster.nodes[node].name); });
    std::vector<bool> is_hit;
    is_hit.reserve(cluster.partitions.size());
    for (const Partition& partition : cluster.partitions) {
      is_hit.push_back(std::ranges::any_of(
          partition.nodes, [&](NodeIndex node) { return one.nodes.contains(node); }));
    }
    const std::string list = compress_hostlist(names);
    const std::string who = names.size() == cluster.nodes.size() ? "the whole cluster" : list;
    const auto [since, until] =
        std::pair(stamp_text(one.period.since), stamp_text(one.period.until));
    const auto covers = [&](std::size_t wait) {
      const auto& [job, period] = clues.waits[wait];
      const ScheduledJob* const run = clues.run_of(job);
      return one.period.contains(std::midpoint(period.since, period.until)) &&
             (run == nullptr || is_hit[run->partition]);
    };
    clues.claim({.kind = "outage",
                 .what = fmt::format("From {} to {} UTC, {} {}.", since, until, who, one.evidence),
                 .file = "events.txt",
                 .columns = "NodeName|TimeStart|TimeEnd|State",
                 .line = fmt::format("{}|{}Z|{}Z|DOWN", list, since, until)},
                "perhaps an outage that is inferred, of " + who, covers);
  }
}

/// A start after unexplained waiting, in the room that another user's job had just left.
struct Handover {
  Period wait;
  Label user = 0;
  const Tres* held = nullptr;
};

/// By partition, in order of start.
std::vector<std::vector<Handover>> handovers_in(const Clues& clues) {
  const Cluster& cluster = clues.scenario.conf.cluster;
  std::vector<std::vector<Time>> ends(cluster.nodes.size());
  for (const ScheduledJob& run : clues.record.jobs) {
    for (const NodeAllocation& share : clues.record.shares_of(run))
      ends[share.node].push_back(run.end_at);
  }
  for (std::vector<Time>& times : ends) std::ranges::sort(times);
  std::vector<std::vector<Handover>> all(cluster.partitions.size());
  for (std::size_t wait = 0; wait < clues.waits.size(); ++wait) {
    const ScheduledJob* const run = clues.run_after(wait);
    if (run == nullptr || !clues.guess_for(wait).empty()) continue;
    const TraceJob& job = clues.trace.jobs[run->job];
    const NodeAllocation& share = clues.record.shares[run->first_share];
    const auto end = std::ranges::lower_bound(ends[share.node], run->start_at - clues.pass_s);
    if (job.constraint == 0 && job.reservation == 0 && end != ends[share.node].end() &&
        *end <= run->start_at && !clues.follows_own_job(*run))
      all[run->partition].push_back({clues.waits[wait].period, engine::user_of(job), &share.held});
  }
  for (auto& list : all)
    std::ranges::sort(list, {}, [](const Handover& one) { return one.wait.until; });
  return all;
}

bool is_known_to_be_closed(const Scenario& scenario, NodeIndex node, Time at) {
  const auto is_out = [&](const Outage& one) {
    return one.node == node && one.period.contains(at);
  };
  const auto is_reserved = [&](const Reservation& one) {
    return Period{one.start_at, one.end_at}.contains(at) &&
           std::ranges::count(one.parts, node, &Reservation::Part::node) > 0;
  };
  return std::ranges::count(scenario.conf.unavailable_nodes, node) > 0 ||
         std::ranges::any_of(scenario.outages, is_out) ||
         std::ranges::any_of(scenario.reservations, is_reserved);
}

/// Finds the empty stretches of nodes in which several users' jobs passed them over.
class EmptyNodes {
 public:
  explicit EmptyNodes(const Clues& clues)
      : clues_(clues), cluster_(clues.scenario.conf.cluster), handovers_(handovers_in(clues)) {}

  void see(NodeIndex node, Period empty) {
    if (empty.until - empty.since < shortest_outage_s) return;
    Period passed_over = {never, -never};
    std::set<Label> users;
    std::int64_t jobs = 0;
    const auto start_of = [](const Handover& one) { return one.wait.until; };
    for (PartitionIndex at = 0; at < handovers_.size(); ++at) {
      const std::vector<Handover>& list = handovers_[at];
      if (list.empty() || !std::ranges::binary_search(cluster_.partitions[at].nodes, node))
        continue;
      for (auto one = std::ranges::lower_bound(list, empty.since + shortest_outage_s, {}, start_of);
           one != list.end() && one->wait.until < empty.until; ++one) {
        if (!cluster_.nodes[node].capacity.covers(*one->held)) continue;
        passed_over = {std::min(passed_over.since, one->wait.until),
                       std::max(passed_over.until, one->wait.until)};
        users.insert(one->user);
        ++jobs;
      }
    }
    if (users.size() < 3 || is_known_to_be_closed(clues_.scenario, node, passed_over.since)) return;
    // Nodes that the same jobs passed over were out together.
    Downtime& same = found_[{passed_over.since, passed_over.until}];
    if (same.weight == 0) same.nodes = NodeSet(cluster_.nodes.size());
    same.nodes.insert(node);
    same.period = {std::max(same.period.since, empty.since),
                   std::min(same.period.until, empty.until)};
    same.weight += static_cast<double>(jobs);
    same.evidence = fmt::format("ran nothing while {} of {} waited for other nodes",
                                counted(jobs, "job"), counted(std::ssize(users), "user"));
  }

  [[nodiscard]] std::vector<Downtime> found() const {
    std::vector<Downtime> all;
    all.reserve(found_.size());
    for (const auto& [key, one] : found_) all.push_back(one);
    return all;
  }

 private:
  const Clues& clues_;
  const Cluster& cluster_;
  std::vector<std::vector<Handover>> handovers_;
  std::map<std::pair<Time, Time>, Downtime> found_;
};

}  // namespace

void infer_standstills(Clues& clues) {
  const Cluster& cluster = clues.scenario.conf.cluster;
  // By job: from when its last stretch ran, if its start ended that.
  std::vector<Time> stood_since(clues.trace.jobs.size(), never);
  for (std::size_t wait = 0; wait < clues.waits.size(); ++wait) {
    if (clues.run_after(wait) != nullptr && clues.guess_for(wait).empty())
      stood_since[clues.waits[wait].job] = clues.waits[wait].period.since;
  }
  std::vector<Downtime> all;
  const std::vector<ScheduledJob>& runs = clues.record.jobs;
  for (std::size_t at = 0; at < runs.size(); ++at) {
    const Period gap = {at > 0 ? runs[at - 1].start_at + 1 : -never, runs[at].start_at};
    if (gap.until - gap.since < shortest_outage_s || clues.follows_any_job(runs[at])) continue;
    Downtime one = {{gap.until, gap.until}, NodeSet(cluster.nodes.size())};
    std::set<Label> users;
    std::set<PartitionIndex> partitions;
    for (const ScheduledJob& run : std::span(runs).subspan(at)) {
      if (run.start_at > gap.until + (5 * clues.pass_s)) break;
      const Time since = std::max(stood_since[run.job], gap.since);
      if (since > gap.until - shortest_outage_s) continue;
      users.insert(engine::user_of(clues.trace.jobs[run.job]));
      partitions.insert(run.partition);
      one.period.since = std::min(one.period.since, since);
      one.weight += static_cast<double>(gap.until - since);
    }
    if (users.size() < 2) continue;
    for (const PartitionIndex partition : partitions)
      one.nodes |= NodeSet(cluster.nodes.size(), cluster.partitions[partition].nodes);
    one.evidence = "started no job, though those of " + counted(std::ssize(users), "user") +
                   " had room, and then started at once";
    all.push_back(std::move(one));
  }
  claim_downtimes(clues, std::move(all));
}

void infer_outages(Clues& clues) {
  const std::vector<ScheduledJob>& runs = clues.record.jobs;
  // Which nodes stood empty is then our own assumption.
  if (100 * clues.record.record->placed > std::ssize(runs)) return;
  EmptyNodes empty(clues);
  std::vector<Time> busy_until(clues.scenario.conf.cluster.nodes.size(), runs.front().start_at);
  for (const ScheduledJob& run : runs) {
    for (const NodeAllocation& share : clues.record.shares_of(run)) {
      empty.see(share.node, {busy_until[share.node], run.start_at});
      busy_until[share.node] = std::max(busy_until[share.node], run.end_at);
    }
  }
  for (NodeIndex node = 0; node < busy_until.size(); ++node)
    empty.see(node, {busy_until[node], runs.back().start_at + 1});
  claim_downtimes(clues, empty.found());
}

}  // namespace sjp
