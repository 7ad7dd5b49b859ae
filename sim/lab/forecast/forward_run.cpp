#include "sim/lab/forecast/forward_run.hpp"

namespace sjp {
namespace {

/// With nothing left to end for this long, the jobs that still wait will not start.
constexpr Seconds patience_s = hour_s;
constexpr Seconds horizon_s = 365 * day_s;
/// With fair-share held, the order of the queue hardly changes. Each run begins at such a refresh.
constexpr Seconds refresh_s = 6 * hour_s;
constexpr std::uint32_t tag_of_running = std::numeric_limits<std::uint32_t>::max();

SlurmConf with_fair_share_held(SlurmConf conf) {
  conf.priority.weight_fairshare = 0;
  conf.priority.calc_period_s = refresh_s;
  conf.unavailable_nodes.clear();
  return conf;
}

Accounting without_budgets(Accounting accounting) {
  const auto lift = [](Limits& limits) {
    std::erase_if(limits.further, [](const FurtherLimit& limit) { return limit.is_budget(); });
  };
  for (Qos& qos : accounting.qos) lift(qos.limits);
  for (Association& association : accounting.associations) lift(association.limits);
  return accounting;
}

}  // namespace

std::shared_ptr<const engine::SizedRequest> demand_of(engine::Engine& engine,
                                                      const Request& request,
                                                      const engine::Owner& owner,
                                                      engine::Access access) {
  std::vector<PartitionIndex> partitions;
  for (const std::string& name : request.partitions) {
    if (const auto known = engine.conf().cluster.find_partition(name)) partitions.push_back(*known);
  }
  return engine.request_cache().demand(request, owner, partitions,
                                       request.time_limit_s.value_or(unlimited), access);
}

ForwardRun::ForwardRun(SlurmConf conf, Accounting accounting)
    : engine_(with_fair_share_held(std::move(conf)), without_budgets(std::move(accounting)), {}) {
  engine_.add_observer(*this);
}

void ForwardRun::enter(const QueueState& state) {
  // Far enough on that no job began before the engine did.
  engine_.move_to((std::max(engine_.now(), horizon_s) / refresh_s + 1) * refresh_s);
  ahead_s_ = engine_.now() - state.now;
  const auto shifted = [this](Time at) { return at >= never ? never : at + ahead_s_; };
  const auto note = [this](engine::JobSlot slot) {
    is_live_.resize(std::max<std::size_t>(is_live_.size(), slot + 1));
    is_live_[slot] = true;
    return slot;
  };
  for (const NodeIndex node : state.out)
    engine_.set_node_condition(node, NodeCondition::unavailable);
  for (Reservation one : state.reservations) {
    one.start_at = shifted(one.start_at);
    one.end_at = shifted(one.end_at);
    engine_.add_reservation(std::move(one));
  }
  // A job may run though it could not start today.
  const auto anywhere = std::make_shared<const engine::SizedRequest>(
      engine::SizedRequest{{std::make_shared<const engine::PartitionRequest>()}});
  for (const QueuedJob& job : state.running) {
    engine::Arrival arrival = job.arrival;
    arrival.tag = tag_of_running;
    arrival.het_job = 0;
    note(engine_.adopt(
        {job.terms.demand->options.empty() ? anywhere : job.terms.demand, job.terms.owner}, arrival,
        shifted(job.start_at), job.shares));
  }
  for (std::uint32_t at = 0; at < state.pending.size(); ++at) {
    engine::Arrival arrival = state.pending[at].arrival;
    arrival.tag = at;
    arrival.eligible_at = shifted(arrival.eligible_at);
    starts_[at].priority = engine_.priority(note(engine_.submit(state.pending[at].terms, arrival)));
  }
}

void ForwardRun::leave(const QueueState& state) {
  for (const auto& [slot, tag] : engine_.pending_jobs()) engine_.cancel(slot);
  for (engine::JobSlot slot = 0; slot < is_live_.size(); ++slot) {
    if (is_live_[slot]) engine_.cancel(slot);
  }
  for (const Reservation& one : state.reservations) engine_.remove_reservation(one.name);
  for (const NodeIndex node : state.out) engine_.set_node_condition(node, NodeCondition::up);
}

void ForwardRun::started(const engine::Start& start) {
  if (start.tag == tag_of_running || starts_[start.tag].at != never) return;
  ForwardStart& one = starts_[start.tag];
  one.at = start.start_at - ahead_s_;
  --waiting_;
  if (!is_wanted_[start.tag]) return;
  --awaited_;
  one.partition = start.partition;
  for (const NodeAllocation& share : start.shares) one.nodes.push_back(share.node);
}

std::vector<ForwardStart> ForwardRun::run(const QueueState& state,
                                          std::span<const std::uint32_t> wanted, Effort& effort) {
  starts_.assign(state.pending.size(), {});
  is_wanted_.assign(state.pending.size(), false);
  waiting_ = state.pending.size();
  awaited_ = 0;
  for (const std::uint32_t at : wanted) {
    is_wanted_[at] = state.pending[at].could_start();
    awaited_ += is_wanted_[at] ? 1 : 0;
  }
  enter(state);
  const auto nodes = static_cast<double>(engine_.conf().cluster.nodes.size());
  effort.spent += 5 + (0.05 * nodes) + (0.5 * static_cast<double>(engine_.live_jobs()));
  const Time last_at = engine_.now() + horizon_s;
  for (Time busy_at = engine_.now(); awaited_ > 0;) {
    const Time next_at = engine_.next_event_at();
    if (engine_.awaits_anything()) busy_at = next_at;
    if (next_at > std::min(busy_at + patience_s, last_at)) break;
    if (effort.spent >= effort.most || (effort.gives_up && effort.gives_up())) {
      effort.was_too_little = true;
      break;
    }
    effort.spent += 1 + (std::min(static_cast<double>(waiting_), 200.0) * (0.01 + (nodes / 2000)));
    engine_.move_to(next_at);
    engine_.settle();
  }
  leave(state);
  return std::move(starts_);
}

void ForwardRun::match_priorities(QueueState& state,
                                  std::span<const std::optional<std::uint32_t>> real) {
  if (!engine_.conf().priority.multifactor) return;
  // A priority is never below 1, so an offset keeps a sum of zero from showing as 1.
  QueueState unbiased = {.now = state.now, .pending = state.pending};
  for (QueuedJob& job : unbiased.pending) job.arrival.bias = 1;
  Effort effort;
  const std::vector<ForwardStart> own = run(unbiased, {}, effort);
  for (std::size_t at = 0; at < own.size(); ++at) {
    if (real[at] && state.pending[at].could_start())
      state.pending[at].arrival.bias = std::int64_t{*real[at]} - own[at].priority + 1;
  }
}

}  // namespace sjp
