#include "sim/lab/forecast/recorded_queue.hpp"

#include <cmath>

#include "sim/replay/users.hpp"

namespace sjp {
namespace {

Time first_submission(const Trace& trace) {
  return std::min(trace.jobs.empty() ? never : trace.jobs.front().submit_at,
                  trace.unstarted.empty() ? never : trace.unstarted.front().submit_at);
}

}  // namespace

RecordedQueue::RecordedQueue(const Scenario& scenario, const Schedule& record,
                             engine::Engine& engine, std::span<const TraceJob> earlier)
    : scenario_(scenario),
      trace_(*scenario.trace),
      record_(record),
      terms_cache_(scenario, engine, engine),
      priorities_(scenario.conf.priority, engine.accounts().accounting(), first_submission(trace_)),
      accounts_(engine.accounts().accounting(), scenario.conf, priorities_.fair_share(),
                first_submission(trace_)),
      runs_(trace_.positions()),
      known_(trace_.positions()) {
  for (const ScheduledJob& run : record.jobs) {
    runs_[run.job] = &run;
    if (!trace_.jobs[run.job].is_running) departures_.push_back({run.end_at, true, run.job});
  }
  for (std::uint32_t job = 0; job < trace_.positions(); ++job) {
    if (job < trace_.jobs.size() && runs_[job] == nullptr) continue;
    arrivals_.push_back(job);
    if (left_at(job) != never) departures_.push_back({left_at(job), false, job});
  }
  std::ranges::stable_sort(arrivals_, {},
                           [&](std::uint32_t job) { return trace_.at(job).eligible_at; });
  std::ranges::sort(departures_);
  if (earlier.empty() || !priorities_.weighs_usage()) return;
  std::vector<JobId> kept;
  for (const TraceJob& job : trace_.jobs) {
    if (job.submit_at <= earlier.back().submit_at) kept.push_back(job.id);
  }
  std::ranges::sort(kept);
  for (const TraceJob& job : earlier) {
    // The trace itself has those that lasted.
    if (job.recorded_start_at == never || std::ranges::binary_search(kept, job.id)) continue;
    const Known one = work_out(job);
    priorities_.fair_share().add_past_use(
        one.holder, one.usage, {job.recorded_start_at, job.recorded_start_at + job.run_s});
  }
}

Time RecordedQueue::left_at(std::uint32_t job) const {
  const TraceJob& own = trace_.at(job);
  if (runs_[job] != nullptr) return std::max(runs_[job]->start_at, own.eligible_at);
  return own.is_pending ? never : own.left_at;
}

RecordedQueue::Known RecordedQueue::work_out(const TraceJob& recorded) {
  const TraceJob job = terms_cache_.router().with_fitting_limit(recorded);
  const auto& answer = terms_cache_.answer(job, PlacementKind::recorded);
  Known one = {answer.terms, job.limit_s > 0 ? job.limit_s : answer.limit_s};
  if (!priorities_.weighs_usage() || one.terms.demand->options.empty()) return one;
  const engine::Owner*& owner = own_owners_[one.terms.owner];
  if (owner == nullptr)
    owner = &accounts_.owner(engine::user_name(trace_, job), trace_.text(job.account),
                             trace_.text(job.qos));
  const engine::PartitionRequest& option = *one.terms.demand->options.front();
  one.holder = owner->in(option.partition).holder;
  one.usage = option.expected.billing * (owner->qos != nullptr ? owner->qos->usage_factor : 1);
  return one;
}

const RecordedQueue::Known& RecordedQueue::known(std::uint32_t job) {
  if (known_[job].terms.demand) return known_[job];
  known_[job] = work_out(trace_.at(job));
  known_[job].user = user_key(engine::user_name(trace_, trace_.at(job)));
  return known_[job];
}

void RecordedQueue::take(const Departure& departure) {
  const auto [at, is_end, job] = departure;
  if (is_end) {
    running_.erase(job);
  } else {
    pending_.erase({trace_.at(job).submit_at, job});
    if (runs_[job] == nullptr) return;
    running_.insert(job);
  }
  if (priorities_.weighs_usage())
    priorities_.fair_share().change_use(known(job).holder, (is_end ? -1 : 1) * known(job).usage,
                                        at);
}

void RecordedQueue::move_to(Time time) {
  now_ = time;
  for (; next_arrival_ < arrivals_.size(); ++next_arrival_) {
    const std::uint32_t job = arrivals_[next_arrival_];
    if (trace_.at(job).eligible_at > time) break;
    if (left_at(job) >= time) pending_.emplace(trace_.at(job).submit_at, job);
  }
  for (; next_departure_ < departures_.size() && departures_[next_departure_].at < time;
       ++next_departure_)
    take(departures_[next_departure_]);
}

std::optional<double> RecordedQueue::fair_share_of(std::uint32_t job) {
  if (!priorities_.weighs_usage() || known(job).terms.demand->options.empty()) return std::nullopt;
  return priorities_.fair_share().factor(known(job).holder);
}

QueuedJob RecordedQueue::queued(std::uint32_t job) {
  const TraceJob& own = trace_.at(job);
  const double of_usage = scenario_.conf.priority.weight_fairshare * fair_share_of(job).value_or(0);
  return {.terms = known(job).terms,
          .arrival = {.limit_s = known(job).limit_s,
                      .eligible_at = own.eligible_at,
                      .bias = std::llround(of_usage) - own.nice,
                      .array = own.throttle > 0 ? own.id.number : 0,
                      .throttle = own.throttle,
                      .het_job = own.het_job},
          .user = known(job).user,
          .cpus = own.asked.cpus};
}

Request RecordedQueue::request_of(std::uint32_t job) {
  Request request = terms_cache_.router().request_of(trace_.at(job));
  request.time_limit_s = known(job).limit_s;
  request.partitions.clear();
  for (const PartitionIndex partition : terms_cache_.router().recorded(trace_.at(job)))
    request.partitions.push_back(scenario_.conf.cluster.partitions[partition].name);
  return request;
}

QueueState RecordedQueue::state() {
  QueueState state = {.now = now_, .out = scenario_.conf.unavailable_nodes};
  pending_jobs_.clear();
  for (const auto& [submit_at, job] : pending_) {
    pending_jobs_.push_back(job);
    // A user who is new must be in the tree before it is ranked.
    std::ignore = known(job);
  }
  if (priorities_.weighs_usage()) priorities_.fair_share().refresh(now_);
  for (const std::uint32_t job : pending_jobs_) state.pending.push_back(queued(job));
  running_jobs_.assign(running_.begin(), running_.end());
  for (const std::uint32_t job : running_jobs_) {
    QueuedJob& one = state.running.emplace_back(queued(job));
    one.arrival.bias = 0;
    one.start_at = runs_[job]->start_at;
    one.shares = record_.shares_of(*runs_[job]);
  }
  for (const auto& [node, period] : scenario_.outages) {
    if (period.contains(now_)) state.out.push_back(node);
  }
  for (const Reservation& one : scenario_.reservations) {
    const auto made = scenario_.reservations_made_at.find(one.name);
    if (one.end_at > now_ && (made == scenario_.reservations_made_at.end() || made->second <= now_))
      state.reservations.push_back(one);
  }
  return state;
}

}  // namespace sjp
