#include "model/daemon/queue_causes.hpp"

#include <deque>
#include <map>
#include <set>

#include "model/causes/diagnosis.hpp"

namespace sjp {
namespace {

/// Kinds of job times nodes. Past it, a job of yet another kind counts as the last that was sized.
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
  explicit QueueReader(const Snapshot& snapshot) : cluster_(*snapshot.cluster) {}

  /// Null for a job none of whose partitions is known.
  const Requirements* requirements_of(const Job& job) {
    if (const auto known = by_size_.find(&job); known != by_size_.end()) return known->second;
    if (needs_.size() * cluster_.nodes.size() > most_node_visits) return &needs_.back();
    const Request& request = job.detail->request;
    std::vector<PartitionIndex> partitions;
    for (const std::string& name : request.partitions) {
      if (const auto known = cluster_.find_partition(name)) partitions.push_back(*known);
    }
    return by_size_[&job] =
               partitions.empty()
                   ? nullptr
                   : &needs_.emplace_back(sjp::requirements_of(cluster_, request, partitions));
  }

  /// Slurm's own reason says whether a cap holds the job.
  std::optional<Diagnosis> blocker_of(const Job& job) {
    const Request& request = job.detail->request;
    const auto limit = [this](std::string name) {
      return Diagnosis{Cause::limit, *names_.insert(std::move(name)).first};
    };
    switch (job.reason) {
      case Reason::user_cpu_cap:
        return limit("MaxTRESPerUser, on CPUs");
      case Reason::account_cpu_cap:
        return limit("MaxTRESPerAccount, on CPUs");
      case Reason::running_cap:
      case Reason::usage_limit:
        return limit("a limit of the QOS " + request.qos + " or the account " + request.account);
      case Reason::throttle:
        return Diagnosis{Cause::throttle};
      case Reason::licenses:
        return Diagnosis{Cause::licenses};
      default:
        return std::nullopt;
    }
  }

 private:
  const Cluster& cluster_;
  std::deque<Requirements> needs_;
  std::map<const Job*, const Requirements*, BySize> by_size_;
  std::set<std::string> names_;
};

Moment moment_of(const Snapshot& snapshot) {
  const Cluster& cluster = *snapshot.cluster;
  Moment moment(cluster);
  moment.now = snapshot.nodes_read_at;
  moment.reservations = *snapshot.reservations;
  for (NodeIndex node = 0; node < moment.free.size(); ++node) {
    const NodeState& state = (*snapshot.nodes)[node];
    moment.free[node] = cluster.nodes[node].capacity - state.allocated;
    moment.open.assign(node,
                       state.condition != NodeCondition::unavailable && moment.free[node].cpus > 0);
  }
  moment.lacks_default_memory = std::ranges::any_of(snapshot.queue->jobs, [&](const Job& job) {
    const Request& request = job.detail->request;
    if (job.state != JobState::running || request.memory.value_or(Memory{}).mb > 0 ||
        request.partitions.empty())
      return false;
    const auto at = cluster.find_partition(request.partitions[0]);
    return at && lacks_default_memory(cluster, cluster.partitions[*at],
                                      size_in(cluster, cluster.partitions[*at], request));
  });
  return moment;
}

}  // namespace

const QueueCauses::Entry* QueueCauses::find(JobId job) const {
  const auto found = std::ranges::lower_bound(jobs, job, {}, &Entry::job);
  return found != jobs.end() && found->job == job ? &*found : nullptr;
}

QueueCauses causes_of(const Snapshot& snapshot) {
  const Moment moment = moment_of(snapshot);
  QueueReader reader(snapshot);
  QueueCauses causes;
  std::vector<PendingJobs> queue;
  std::map<std::tuple<const Requirements*, std::optional<Diagnosis>, Seconds, bool>, std::uint32_t>
      positions;
  for (const Job& job : snapshot.queue->jobs) {
    const Requirements* const need =
        is_waiting(job, moment.now) ? reader.requirements_of(job) : nullptr;
    if (need == nullptr) continue;
    const PendingJobs alike = {
        .required = need,
        .jobs = 0,
        .limit_s =
            moment.reservations.empty() ? 0 : job.detail->request.time_limit_s.value_or(unlimited),
        .blocker = reader.blocker_of(job),
        .are_new = job.reason == Reason::none};
    const auto [at, is_new] =
        positions.try_emplace({need, alike.blocker, alike.limit_s, alike.are_new},
                              static_cast<std::uint32_t>(queue.size()));
    if (is_new) queue.push_back(alike);
    queue[at->second].jobs += job.detail->job_count();
    causes.jobs.push_back({.job = job.id, .subject = at->second});
  }
  causes.counts.idle_cpus = diagnose(moment, queue);
  for (const PendingJobs& pending : queue) {
    causes.counts.waiting_jobs[pending.diagnosis.cause] += pending.jobs;
    causes.subjects.push_back(subject_text(pending.diagnosis));
  }
  for (QueueCauses::Entry& entry : causes.jobs) entry.cause = queue[entry.subject].diagnosis.cause;
  return causes;
}

}  // namespace sjp
