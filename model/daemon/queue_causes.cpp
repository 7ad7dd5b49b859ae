#include "model/daemon/queue_causes.hpp"

#include <deque>
#include <map>

#include "model/causes/diagnosis.hpp"
#include "model/causes/idle.hpp"
#include "model/slurm/access.hpp"
#include "model/util/format.hpp"

namespace sjp {
namespace {

/// Kinds of job times nodes. Past it, the room for a job of yet another kind is not looked at.
constexpr std::size_t most_node_visits = 4'000'000;

bool is_waiting(const Job& job, Time now) {
  // Slurm takes back the eligible time of a task that the array's throttle holds.
  const bool is_due = job.detail->eligible_at <= now || job.reason == Reason::throttle;
  return job.state == JobState::pending && is_due && job.reason != Reason::held &&
         job.reason != Reason::dependency && job.reason != Reason::begin_time &&
         job.reason != Reason::bad_constraints;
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

class QueueReader {
 public:
  QueueReader(const Snapshot& snapshot, const Moment& moment)
      : cluster_(*snapshot.cluster), moment_(moment) {
    for (const Association& one : snapshot.accounting->associations) {
      if (one.user.empty()) parents_[one.account] = one.parent;
    }
  }

  /// Nothing for a job none of whose partitions is known.
  std::optional<PendingJobs> pending(const Job& job) {
    const Requirements* const sized = sized_like(job);
    if (sized == nullptr) return std::nullopt;
    const Request& request = job.detail->request;
    const Seconds limit_s = request.time_limit_s.value_or(unlimited);
    const std::int64_t place = -std::int64_t{job.priority};
    PendingJobs one = {.required = within_reach(*sized, request),
                       .jobs = 0,
                       .limit_s = moment_.reservations.empty() ? 0 : limit_s,
                       .blocker = blocker_of(job),
                       .are_new = job.reason == Reason::none,
                       .user = moment_.fences_nodes ? request.uid : 0,
                       .front = place,
                       .back = place};
    if (sized == &unsized_) {
      if (!one.blocker) one.blocker = too_many_kinds();
    } else if (const std::string bar = bar_on(*sized, job); !bar.empty()) {
      one.blocker = {Cause::never_starts, moment_.keep(bar)};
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

  /// A QOS or an administrator can waive a partition's limits, so Slurm's reason must agree.
  [[nodiscard]] std::string bar_on(const Requirements& required, const Job& job) const {
    std::string bar;
    if (job.reason != Reason::other) return bar;
    for (const Requirements::In& in : required.own) {
      bar = bar_in(cluster_.partitions[in.partition], in.shape,
                   job.detail->request.time_limit_s.value_or(0));
      if (bar.empty()) break;
    }
    return bar;
  }

  /// Slurm's own reason says whether a cap holds the job.
  [[nodiscard]] std::optional<Diagnosis> blocker_of(const Job& job) const {
    const Request& request = job.detail->request;
    switch (job.reason) {
      case Reason::user_cpu_cap:
        return Diagnosis{Cause::limit, "MaxTRESPerUser, on CPUs"};
      case Reason::account_cpu_cap:
        return Diagnosis{Cause::limit, "MaxTRESPerAccount, on CPUs"};
      case Reason::running_cap:
      case Reason::usage_limit:
        return Diagnosis{Cause::limit, moment_.keep("a limit of the QOS " + request.qos +
                                                    " or the account " + request.account)};
      case Reason::throttle:
        return Diagnosis{Cause::throttle};
      case Reason::licenses:
        return Diagnosis{Cause::licenses};
      default:
        return std::nullopt;
    }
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

QueueCauses causes_of(const Snapshot& snapshot) {
  Moment moment = moment_of(snapshot);
  QueueReader reader(snapshot, moment);
  QueueCauses causes;
  std::vector<PendingJobs> queue;
  std::map<std::tuple<const Requirements*, std::optional<Diagnosis>, Seconds, bool, std::uint32_t>,
           std::uint32_t>
      positions;
  for (const Job& job : snapshot.queue->jobs) {
    const std::optional<PendingJobs> one =
        is_waiting(job, moment.now) ? reader.pending(job) : std::nullopt;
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
    causes.jobs.push_back({.job = job.id, .subject = at->second});
  }
  diagnose(moment, queue);
  const IdleByCause idle = idle_by_cause(moment, queue);
  causes.counts = {.idle_cpus = idle.cpus, .idle_gpus = idle.gpus};
  for (const PendingJobs& pending : queue) {
    const Diagnosis& found = pending.diagnosis;
    causes.counts.waiting_jobs[found.cause] += pending.jobs;
    causes.subjects.push_back(found.kept_for == Diagnosis::no_job
                                  ? std::string(found.behind)
                                  : "job " + to_string(causes.jobs[found.kept_for].job));
  }
  for (QueueCauses::Entry& entry : causes.jobs) entry.cause = queue[entry.subject].diagnosis.cause;
  return causes;
}

}  // namespace sjp
