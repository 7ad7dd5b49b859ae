#include "sim/lab/forecast/live_queue.hpp"

#include <cmath>

#include "model/slurm/tres_parse.hpp"

namespace sjp {
namespace {

QueuedJob queued_like(const Job& job, engine::Engine& engine) {
  const JobDetail& detail = *job.detail;
  const Cluster& cluster = engine.conf().cluster;
  // Slurm has let a job run, or has found nothing but a want of room to hold it.
  const bool is_let_in = job.state == JobState::running || lacks_room(job);
  const engine::Owner& owner =
      engine.accounts().owner(detail.user, detail.request.account, detail.request.qos);
  QueuedJob one = {
      .terms = {demand_of(engine, counted_request(detail, cluster), owner,
                          is_let_in ? engine::Access::overruled : engine::Access::granted),
                &owner},
      .arrival = {.limit_s = detail.request.time_limit_s.value_or(unlimited),
                  .eligible_at = detail.eligible_at,
                  .array = detail.throttle > 0 ? job.id.number : 0,
                  .throttle = detail.throttle},
      .user = user_key(detail.user),
      .cpus = size_of(detail, cluster).cpus,
      .is_capped = is_capped(job) || job.reason == Reason::usage_limit ||
                   job.reason == Reason::throttle || job.reason == Reason::licenses};
  // Slurm takes back the eligible time of a job that a throttle or its reservation holds.
  if (job.reason == Reason::throttle || job.reason_name == "Reservation")
    one.arrival.eligible_at = detail.submit_at;
  return one;
}

/// A node that is out only for a reservation comes back with its end.
std::vector<NodeIndex> nodes_out_of_service(const Snapshot& snapshot, Time now) {
  NodeSet reserved(snapshot.nodes->size());
  for (const Reservation& one : *snapshot.reservations) {
    if (!Period{one.start_at, one.end_at}.contains(now)) continue;
    for (const Reservation::Part& part : one.parts) reserved.insert(part.node);
  }
  std::vector<NodeIndex> out;
  for (NodeIndex node = 0; node < snapshot.nodes->size(); ++node) {
    if ((*snapshot.nodes)[node].condition == NodeCondition::unavailable && !reserved.contains(node))
      out.push_back(node);
  }
  return out;
}

}  // namespace

Request counted_request(const JobDetail& detail, const Cluster& cluster) {
  Request request = detail.request;
  if (detail.licenses.empty()) return request;
  request.licenses = parse_tres(detail.licenses, TresList::licenses).value_or(TresText{}).licenses;
  std::erase_if(request.licenses, [&](const NamedCount& one) {
    return std::ranges::count(cluster.licenses, one.name, &NamedCount::name) == 0;
  });
  return request;
}

LiveQueue live_queue(const Snapshot& snapshot, Time now, ForwardRun& runs,
                     const std::function<bool(const Job&)>& is_barred) {
  LiveQueue queue = {{.now = now,
                      .out = nodes_out_of_service(snapshot, now),
                      .reservations = *snapshot.reservations}};
  std::vector<const Job*> pending;
  for (const Job& job : snapshot.queue->jobs) {
    if (job.state == JobState::pending) pending.push_back(&job);
    if (job.state != JobState::running) continue;
    QueuedJob& one = queue.state.running.emplace_back(queued_like(job, runs.engine()));
    one.start_at = job.detail->start_at;
    one.shares = job.detail->shares;
  }
  // Under `priority/basic` the order of submission is the priority.
  if (!runs.engine().conf().priority.multifactor)
    std::ranges::stable_sort(pending, std::greater{}, &Job::priority);
  std::vector<std::optional<std::uint32_t>> priorities;
  for (const Job* job : pending) {
    QueuedJob one = queued_like(*job, runs.engine());
    if (job->priority == 0 || is_barred(*job)) one.arrival.eligible_at = never;
    const std::vector<std::uint32_t> itself = {job->id.task};
    for (const std::uint32_t task :
         job->detail->queued_tasks.empty() ? itself : job->detail->queued_tasks) {
      queue.state.pending.push_back(one);
      queue.pending.push_back({{job->id.number, task}, job});
      priorities.emplace_back(job->priority);
    }
  }
  runs.match_priorities(queue.state, priorities);
  return queue;
}

QueueState under_other_policy(const LiveQueue& queue, const Snapshot& snapshot,
                              const PriorityPolicy& in_force, const PriorityPolicy& tried,
                              ForwardRun& runs) {
  QueueState state = queue.state;
  auto running = state.running.begin();
  for (const Job& job : snapshot.queue->jobs) {
    if (job.state == JobState::running) (running++)->terms = queued_like(job, runs.engine()).terms;
  }
  for (std::size_t at = 0; at < state.pending.size(); ++at) {
    QueuedJob& one = state.pending[at];
    one.terms = queued_like(*queue.pending[at].job, runs.engine()).terms;
    if (in_force.weight_fairshare <= 0) continue;
    const double of_usage =
        std::clamp(static_cast<double>(one.arrival.bias), 0.0, in_force.weight_fairshare);
    one.arrival.bias +=
        std::llround(of_usage * ((tried.weight_fairshare / in_force.weight_fairshare) - 1));
  }
  return state;
}

}  // namespace sjp
