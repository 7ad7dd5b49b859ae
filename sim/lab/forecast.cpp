#include "sim/lab/forecast.hpp"

#include <cmath>

#include "sim/engine/engine.hpp"

namespace sjp {
namespace {

using engine::Engine;

/// With nothing left to end for this long, the jobs that still wait will not start.
constexpr Seconds patience_s = hour_s;

/// Past usage is not in a snapshot, so fair-share is held as it is rather than worked out.
SlurmConf conf_of(const ForecastQuestion& question, PriorityPolicy priority) {
  priority.weight_fairshare = 0;
  return {*question.snapshot.cluster, priority, question.scheduler};
}

engine::JobTerms terms_of(Engine& engine, const JobDetail& detail) {
  const Request& request = detail.request;
  std::vector<PartitionIndex> partitions;
  for (const std::string& name : request.partitions) {
    if (const auto known = engine.conf().cluster.find_partition(name)) partitions.push_back(*known);
  }
  const engine::Owner& owner = engine.accounts().owner(detail.user, request.account, request.qos);
  return {engine.request_cache().demand(request, owner, partitions,
                                        request.time_limit_s.value_or(unlimited),
                                        engine::Access::granted),
          &owner};
}

engine::Arrival arrival_of(const JobDetail& detail) {
  return {.limit_s = detail.request.time_limit_s.value_or(unlimited),
          .eligible_at = detail.eligible_at};
}

class Forecaster final : public engine::Observer {
 public:
  explicit Forecaster(const ForecastQuestion& question)
      : question_(question),
        engine_(conf_of(question, question.priority), *question.snapshot.accounting,
                {.start_at = question.now}),
        in_force_(conf_of(question, question.priority_in_force), *question.snapshot.accounting,
                  {.start_at = question.now}) {}

  std::vector<ForecastStart> run() {
    const Snapshot& snapshot = question_.snapshot;
    for (NodeIndex node = 0; node < snapshot.nodes->size(); ++node) {
      engine_.set_node_condition(node, (*snapshot.nodes)[node].condition);
    }
    for (const Reservation& one : *snapshot.reservations) engine_.add_reservation(one);
    std::vector<const Job*> pending;
    for (const Job& job : snapshot.queue->jobs) {
      if (job.state == JobState::pending) pending.push_back(&job);
      if (job.state == JobState::running) adopt(*job.detail);
    }
    // Under `priority/basic` the order of submission is the priority.
    if (!question_.priority_in_force.multifactor) {
      std::ranges::stable_sort(pending, std::greater{}, &Job::priority);
    }
    for (const Job* job : pending) submit(*job);

    engine_.add_observer(*this);
    for (Time busy_at = engine_.now(); waiting_ > 0 && engine_.next_event_at() != never;) {
      if (engine_.awaits_anything()) busy_at = engine_.next_event_at();
      if (engine_.next_event_at() > busy_at + patience_s) break;
      if (question_.gives_up && question_.gives_up()) break;
      engine_.move_to(engine_.next_event_at());
      engine_.settle();
    }
    std::ranges::sort(starts_, {}, &ForecastStart::id);
    return std::move(starts_);
  }

  void started(const engine::Start& start) override {
    ForecastStart& one = starts_[start.tag];
    one.start_at = engine_.now();
    one.partition = engine_.conf().cluster.partitions[start.partition].name;
    one.shares.assign(start.shares.begin(), start.shares.end());
    --waiting_;
  }

 private:
  void adopt(const JobDetail& detail) {
    engine::JobTerms terms = terms_of(engine_, detail);
    if (terms.demand->options.empty()) {
      // It could not start today, but it runs.
      terms.demand = std::make_shared<const engine::SizedRequest>(
          engine::SizedRequest{{std::make_shared<const engine::PartitionRequest>()}});
    }
    engine_.adopt(terms, arrival_of(detail), detail.start_at, detail.shares);
  }

  /// The part of a job's priority that the policy in force does not explain.
  std::int64_t carried_priority(const Job& job) {
    const PriorityPolicy& before = question_.priority_in_force;
    if (!before.multifactor) return 0;
    // A priority is never below 1, so an offset keeps a sum of zero from showing as 1.
    engine::Arrival arrival = arrival_of(*job.detail);
    arrival.bias = 1;
    const engine::JobSlot slot = in_force_.submit(terms_of(in_force_, *job.detail), arrival);
    const double carried = static_cast<double>(job.priority) - in_force_.priority(slot) + 1;
    in_force_.cancel(slot);
    if (before.weight_fairshare <= 0) return std::llround(carried);
    const double of_usage = std::clamp(carried, 0.0, before.weight_fairshare);
    const double scale = question_.priority.weight_fairshare / before.weight_fairshare;
    return std::llround(carried + (of_usage * (scale - 1)));
  }

  void submit(const Job& job) {
    const JobDetail& detail = *job.detail;
    const engine::JobTerms terms = terms_of(engine_, detail);
    engine::Arrival arrival = arrival_of(detail);
    if (job.priority == 0 || job.reason == Reason::dependency) arrival.eligible_at = never;
    const bool can_start = arrival.eligible_at != never && !terms.demand->options.empty();
    if (can_start) arrival.bias = carried_priority(job);
    if (job.id.task != JobId::no_task || !detail.queued_tasks.empty()) {
      arrival.array = job.id.number;
    }
    const std::vector<std::uint32_t> itself = {job.id.task};
    for (const std::uint32_t task : detail.queued_tasks.empty() ? itself : detail.queued_tasks) {
      arrival.tag = static_cast<std::uint32_t>(starts_.size());
      starts_.push_back({.id = {job.id.number, task},
                         .priority = engine_.priority(engine_.submit(terms, arrival))});
      if (can_start) ++waiting_;
    }
  }

  const ForecastQuestion& question_;
  Engine engine_;
  Engine in_force_;
  std::vector<ForecastStart> starts_;
  std::size_t waiting_ = 0;
};

}  // namespace

std::vector<ForecastStart> forecast(const ForecastQuestion& question) {
  return Forecaster(question).run();
}

}  // namespace sjp
