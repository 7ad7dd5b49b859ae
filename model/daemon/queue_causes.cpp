#include "model/daemon/queue_causes.hpp"

#include <deque>
#include <map>

#include "model/causes/diagnosis.hpp"
#include "model/causes/idle.hpp"
#include "model/causes/named_limit.hpp"
#include "model/slurm/access.hpp"
#include "model/slurm/hostlist.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// Kinds of job times nodes. Past it, the room for a job of yet another kind is not looked at.
constexpr std::size_t most_node_visits = 4'000'000;

/// Slurm takes back the eligible time of a job that it has given up on, or that a throttle holds.
bool is_waiting(const Job& job, const std::optional<Obstacle>& obstacle, Time now) {
  if (obstacle && (!obstacle->cause || obstacle->cause == Cause::never_starts ||
                   obstacle->cause == Cause::throttle))
    return obstacle->cause.has_value();
  return job.detail->eligible_at <= now;
}

struct BySize {
  static auto key(const Job& job) {
    const Request& it = job.detail->request;
    const Memory memory = it.memory.value_or(Memory{.mb = -1});
    return std::tuple_cat(
        std::tuple(it.min_cpus, memory.mb, memory.per_cpu, it.tasks, it.cpus_per_task,
                   it.tasks_per_node, it.min_nodes, it.max_nodes, it.gpus, it.exclusive),
        std::tie(it.partitions, it.constraint, it.gres, it.nodelist, it.exclude, it.reservation));
  }
  bool operator()(const Job* one, const Job* other) const { return key(*one) < key(*other); }
};

/// Jobs that are alike in this meet the same limit in the same way.
struct ByLimits {
  static auto key(const Job& job) {
    const Request& it = job.detail->request;
    return std::tie(it.uid, job.reason, job.reason_name, it.account, it.qos, it.time_limit_s);
  }
  bool operator()(const Job* one, const Job* other) const {
    const auto order = key(*one) <=> key(*other);
    return order != 0 ? order < 0 : BySize()(one, other);
  }
};

/// Finds what Slurm's reason, or a node that the job names, says of a job.
class Obstacles {
 public:
  explicit Obstacles(const Snapshot& snapshot) : snapshot_(snapshot) {
    for (NodeIndex node = 0; node < snapshot.nodes->size(); ++node) {
      if ((*snapshot.nodes)[node].condition == NodeCondition::unavailable)
        out_.insert(snapshot.cluster->nodes[node].name);
    }
  }

  std::optional<Obstacle> of(const Job& job) {
    const Request& request = job.detail->request;
    const SlurmReason reason = slurm_reason_of(job);
    const auto ask = [&](bool account_has_running_jobs) {
      return obstacle_of({*snapshot_.cluster, *snapshot_.accounting, request, job.detail->user,
                          reason, account_has_running_jobs, &associations_});
    };
    if (is_reason_of_limit(reason.name)) {
      const auto [known, is_new] = of_limits_.try_emplace(&job);
      return is_new ? known->second = ask(has_running_jobs(request.account)) : known->second;
    }
    std::optional<Obstacle> found = ask(false);
    if (found || out_.empty()) return found;
    Names lost = request.nodelist;
    std::erase_if(lost, [this](const std::string& node) { return !out_.contains(node); });
    return lost.empty() ? std::nullopt : std::optional(obstacle_of_outage(compress_hostlist(lost)));
  }

 private:
  bool has_running_jobs(std::string_view account) {
    if (!running_accounts_) {
      running_accounts_.emplace();
      for (const Job& job : snapshot_.queue->jobs) {
        if (job.state == JobState::running) running_accounts_->insert(job.detail->request.account);
      }
    }
    return running_accounts_->contains(account);
  }

  const Snapshot& snapshot_;
  AssociationIndex associations_;
  std::map<const Job*, std::optional<Obstacle>, ByLimits> of_limits_;
  std::set<std::string_view> out_;
  std::optional<std::set<std::string_view>> running_accounts_;
};

class QueueReader {
 public:
  QueueReader(const Snapshot& snapshot, const Moment& moment)
      : cluster_(*snapshot.cluster), moment_(moment) {
    for (const Association& one : snapshot.accounting->associations) {
      if (one.user.empty()) parents_[one.account] = one.parent;
    }
  }

  /// Nothing for a job none of whose partitions is known.
  std::optional<PendingJobs> pending(const Job& job, const std::optional<Obstacle>& obstacle) {
    const Requirements* const sized = sized_like(job);
    if (sized == nullptr) return std::nullopt;
    const Request& request = job.detail->request;
    const Seconds limit_s = request.time_limit_s.value_or(unlimited);
    const std::int64_t place = -std::int64_t{job.priority};
    PendingJobs one = {.required = within_reach(*sized, request),
                       .jobs = 0,
                       .limit_s = moment_.reservations.empty() ? 0 : limit_s,
                       .are_new = job.reason == Reason::none,
                       .user = moment_.fences_nodes ? request.uid : 0,
                       .front = place,
                       .back = place};
    if (obstacle) {
      one.blocker = {*obstacle->cause, moment_.keep(obstacle->behind)};
    } else if (sized == &unsized_) {
      one.blocker = too_many_kinds();
    }
    return one;
  }

 private:
  const Requirements* sized_like(const Job& job) {
    if (const auto known = by_size_.find(&job); known != by_size_.end()) return known->second;
    const Request& request = job.detail->request;
    std::vector<PartitionIndex> partitions;
    for (const std::string& name : request.partitions) {
      if (const auto known = cluster_.find_partition(name)) partitions.push_back(*known);
    }
    if (partitions.empty()) return nullptr;
    if (needs_.size() * cluster_.nodes.size() > most_node_visits) return &unsized_;
    return by_size_[&job] = &needs_.emplace_back(requirements_of(cluster_, request, partitions));
  }

  [[nodiscard]] Diagnosis too_many_kinds() const {
    return {Cause::unexplained, moment_.keep("not looked at, since the queue has over " +
                                             counted(std::ssize(needs_) - 1, "kind") + " of job")};
  }

  /// Without the other partitions that would refuse the job.
  const Requirements* within_reach(const Requirements& sized, const Request& request) {
    constexpr std::size_t deepest = 64;
    if (sized.others.empty()) return &sized;
    std::vector<std::string_view> accounts = {request.account};
    for (auto above = parents_.find(request.account);
         above != parents_.end() && accounts.size() < deepest; above = parents_.find(above->second))
      accounts.push_back(above->second);
    auto others = sized.others;
    const auto refuses = [&](const auto& in) {
      const Partition& other = cluster_.partitions[in->partition];
      return request.time_limit_s > other.max_time_s || !admits_qos(other, request.qos) ||
             !admits_account(cluster_, other, accounts);
    };
    if (std::erase_if(others, refuses) == 0) return &sized;
    const auto [found, is_new] = narrowed_.try_emplace({&sized, others}, sized);
    if (is_new) found->second.others = std::move(others);
    return &found->second;
  }

  const Cluster& cluster_;
  const Moment& moment_;
  std::map<std::string_view, std::string_view> parents_;
  std::deque<Requirements> needs_;
  /// It has no nodes, and asks for nothing.
  Requirements unsized_ = {.own = {{.shape = {{}, NodeSet(cluster_.nodes.size())}}},
                           .nodes = NodeSet(cluster_.nodes.size())};
  std::map<const Job*, const Requirements*, BySize> by_size_;
  std::map<std::pair<const Requirements*, decltype(Requirements::others)>, Requirements> narrowed_;
};

void add_running(const Job& job, Moment& moment) {
  const Cluster& cluster = moment.cluster;
  const Request& request = job.detail->request;
  const bool may_lack_memory =
      !moment.lacks_default_memory && request.memory.value_or(Memory{}).mb == 0;
  if (request.partitions.empty() || (!may_lack_memory && !moment.fences_nodes)) return;
  const auto at = cluster.find_partition(request.partitions[0]);
  if (!at) return;
  const Partition& partition = cluster.partitions[*at];
  if (may_lack_memory) {
    moment.lacks_default_memory =
        lacks_default_memory(cluster, partition, size_in(cluster, partition, request));
  }
  if (!moment.fences_nodes) return;
  for (const NodeAllocation& share : job.detail->shares)
    moment.add_tenant(share.node, {.held = &share.held, .user = request.uid, .partition = *at});
}

Moment moment_of(const Snapshot& snapshot) {
  const Cluster& cluster = *snapshot.cluster;
  Moment moment(cluster);
  moment.now = snapshot.nodes_read_at;
  moment.reservations = *snapshot.reservations;
  for (NodeIndex node = 0; node < moment.free.size(); ++node) {
    const NodeState& state = (*snapshot.nodes)[node];
    moment.free[node] = cluster.nodes[node].capacity - state.allocated;
    moment.out.assign(node, state.condition == NodeCondition::unavailable);
    moment.open.assign(node, !moment.out.contains(node) && moment.free[node].cpus > 0);
  }
  for (const Job& job : snapshot.queue->jobs) {
    if (job.state == JobState::running) add_running(job, moment);
  }
  return moment;
}

}  // namespace

const QueueCauses::Entry* QueueCauses::find(JobId job) const {
  const auto found = std::ranges::lower_bound(jobs, job, {}, &Entry::job);
  return found != jobs.end() && found->job == job ? &*found : nullptr;
}

std::optional<Obstacle> obstacle_of(const Snapshot& snapshot, const Job& job) {
  return Obstacles(snapshot).of(job);
}

QueueCauses causes_of(const Snapshot& snapshot) {
  Moment moment = moment_of(snapshot);
  QueueReader reader(snapshot, moment);
  Obstacles obstacles(snapshot);
  QueueCauses causes;
  std::vector<PendingJobs> queue;
  std::map<std::tuple<const Requirements*, std::optional<Diagnosis>, Seconds, bool, std::uint32_t>,
           std::uint32_t>
      positions;
  for (const Job& job : snapshot.queue->jobs) {
    if (job.state != JobState::pending) continue;
    const std::optional<Obstacle> obstacle = obstacles.of(job);
    const std::optional<PendingJobs> one =
        is_waiting(job, obstacle, moment.now) ? reader.pending(job, obstacle) : std::nullopt;
    if (!one) continue;
    const auto [at, is_new] =
        positions.try_emplace({one->required, one->blocker, one->limit_s, one->are_new, one->user},
                              static_cast<std::uint32_t>(queue.size()));
    if (is_new) queue.push_back(*one);
    PendingJobs& alike = queue[at->second];
    if (is_new || one->front < alike.front) {
      alike.front = one->front;
      alike.first_job = static_cast<std::uint32_t>(causes.jobs.size());
    }
    alike.back = std::max(alike.back, one->back);
    const auto tasks = static_cast<double>(job.detail->job_count());
    alike.jobs += tasks;
    moment.wanted_cpus += tasks * one->required->own.front().total.cpus;
    causes.jobs.push_back({.job = job.id,
                           .subject = at->second,
                           .is_open_ended = obstacle && obstacle->is_open_ended});
  }
  diagnose(moment, queue);
  const IdleByCause idle = idle_by_cause(moment, queue);
  causes.counts = {.idle_cpus = idle.cpus, .idle_gpus = idle.gpus};
  for (const PendingJobs& pending : queue) {
    const Diagnosis& found = pending.diagnosis;
    causes.counts.waiting_jobs[found.cause] += pending.jobs;
    causes.subjects.push_back(
        {std::string(found.behind), found.kept_for == Diagnosis::no_job
                                        ? std::nullopt
                                        : std::optional(causes.jobs[found.kept_for].job)});
  }
  for (QueueCauses::Entry& entry : causes.jobs) entry.cause = queue[entry.subject].diagnosis.cause;
  return causes;
}

}  // namespace sjp
