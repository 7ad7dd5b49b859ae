#include "actors/node_poller.hpp"

#include <cmath>
#include <utility>

namespace sjp::actors {
namespace {

std::string_view call_name(ReadPlan plan) {
  return plan.accounting ? "read_accounting" : plan.queue ? "read_queue" : "read_nodes";
}

}  // namespace

NodePoller::NodePoller(Context& context, const Links& links)
    : context_(context), links_(links), schedule_(context.settings().cadence) {
  // After a restart, the next tick: a read that always throws must not spin.
  context_.wake_at(context_.is_restart() ? schedule_.next_after(context_.now()) : Elapsed(0));
}

void NodePoller::on(Wake) {
  has_polled_ = true;
  poll({});
  context_.wake_at(schedule_.next_after(context_.now()));
}

void NodePoller::on(const Configure&) {
  schedule_.set_cadence(context_.settings().cadence);
  report_pace();
  if (has_polled_) context_.wake_at(schedule_.next_after(context_.now()));
}

void NodePoller::on(Ready) {
  builder_ready_ = !unsent_;
  if (unsent_) links_.builder(*std::exchange(unsent_, std::nullopt));
}

void NodePoller::poll(const Promise<Polled>& promise) {
  const Elapsed began_at = context_.now();
  const Time now = links_.calendar.now();
  ReadPlan plan = schedule_.plan(began_at);
  // After a jump, the stamp of the last queue read would belie its age.
  if (calendar_jumped(now, began_at) || promise || schedule_.is_failing()) plan.queue = true;

  Polled polled{.began_at = began_at, .whole = plan.queue};
  try {
    polled.snapshot = links_.controller.read(plan, now);
  } catch (const Error& error) {
    schedule_.record_failure(context_.now(), context_.now() - began_at);
    context_.report(Timed{call_name(plan), context_.now() - began_at, true});
    context_.report(Health{Part::controller, error.what()});
    return promise({.error = error.what()});
  }
  const Elapsed took = context_.now() - began_at;
  schedule_.record_read(plan, began_at, took);
  context_.report(Timed{call_name(plan), took});
  context_.report(Health{Part::controller});
  report_pace();

  // A builder that always misses the reads of the queue would leave the policy actors idle.
  if (unsent_ && unsent_->whole && !polled.whole) {
    polled.whole = true;
    polled.began_at = unsent_->began_at;
  }
  unsent_ = std::move(polled);
  if (promise) {
    builder_ready_ = false;
    promise(*std::exchange(unsent_, std::nullopt));
  } else if (builder_ready_) {
    on(Ready{});
  }
}

bool NodePoller::calendar_jumped(Time calendar_now, Elapsed now) {
  constexpr double jump_s = 3;
  const double lead_s = static_cast<double>(calendar_now) - seconds_of(now);
  return std::abs(lead_s - std::exchange(calendar_lead_s_, lead_s)) > jump_s;
}

void NodePoller::report_pace() {
  if (!context_.monitor()) return;
  const Elapsed queue_interval = schedule_.queue_ticks().interval;
  const PollingState state{
      .node_interval = std::min(schedule_.node_ticks().interval, queue_interval),
      .queue_interval = queue_interval,
      .backing_off = schedule_.backing_off()};
  if (std::exchange(reported_, state) != state) context_.report(state);
}

}  // namespace sjp::actors
