#include "model/daemon/poll_schedule.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace sjp {
namespace {

constexpr Elapsed minute = std::chrono::minutes(1);

}  // namespace

Elapsed elapsed_of(double seconds) {
  return Elapsed(std::llround(std::clamp(seconds, 0.0, seconds_of(forever)) * 1e6));
}

double seconds_of(Elapsed time) { return std::chrono::duration<double>(time).count(); }

void PollSchedule::set_cadence(const CadenceSettings& cadence) {
  constexpr Elapsed shortest = std::chrono::milliseconds(1);
  // Nodes read more often than they are scored would be read for nothing.
  const double node_interval_s = std::max(cadence.node_poll_interval_s, cadence.score_interval_s);
  reads_[nodes].configured = std::max(shortest, elapsed_of(node_interval_s));
  reads_[queue].configured = std::max(shortest, elapsed_of(cadence.queue_poll_interval_s));
  reads_[accounting].configured = accounting_interval;
  space_out(written_at_);
}

ReadPlan PollSchedule::plan(Elapsed now) const {
  const auto due = [now](const Read& read) {
    return !read.last_at || read.ticks.after(*read.last_at) <= now;
  };
  const bool reads_queue = due(reads_[queue]);
  return {.queue = reads_queue, .accounting = reads_queue && due(reads_[accounting])};
}

Elapsed PollSchedule::next_after(Elapsed now) const {
  const Elapsed from = std::max(now, rests_until_);
  return std::min(node_ticks().after(from), queue_ticks().after(from));
}

void PollSchedule::record_read(ReadPlan plan, Elapsed began_at, Elapsed cost) {
  failures_ = 0;
  rests_until_ = {};
  if (plan.queue) reads_[queue].last_at = began_at;
  if (plan.accounting) reads_[accounting].last_at = began_at;

  if (plan.accounting) {
    // It rides on a read of the queue, which is charged for by itself.
    reads_[accounting].add_cost(elapsed_of(seconds_of(cost) - reads_[queue].typical_cost_s));
  } else if (plan.queue) {
    reads_[queue].add_cost(cost);
  }
  // Where each of their ticks is one of the queue's too, the nodes are never timed alone.
  if (!plan.queue || seconds_of(cost) < reads_[nodes].typical_cost_s) reads_[nodes].add_cost(cost);
  space_out(began_at);
}

void PollSchedule::record_failure(Elapsed now, Elapsed cost) {
  rests_until_ = now + std::min(cost * failures_ / 4, minute / 2);
  ++failures_;
}

void PollSchedule::record_write(Elapsed now, Elapsed cost) {
  write_share_ = write_share(now) + seconds_of(cost) / seconds_of(minute);
  written_at_ = now;
}

bool PollSchedule::backing_off() const {
  return std::ranges::any_of(
      reads_, [](const Read& read) { return read.ticks.interval > read.configured; });
}

void PollSchedule::Read::add_cost(Elapsed cost) {
  std::shift_right(costs.begin(), costs.end(), 1);
  costs.front() = cost;

  // The dearest read counts as the second dearest, so that one stall slows nothing; and three
  // cheap reads in a row end a back-off at once.
  auto sorted = costs;
  std::ranges::sort(sorted, std::greater{});
  sorted[0] = sorted[1];
  const Elapsed mean = std::reduce(sorted.begin(), sorted.end()) / std::ssize(sorted);
  typical_cost_s = seconds_of(std::min(mean, std::max({costs[0], costs[1], costs[2]})));
}

double PollSchedule::write_share(Elapsed now) const {
  if (write_share_ == 0 || now <= written_at_) return write_share_;
  return write_share_ * std::exp(-seconds_of(now - written_at_) / seconds_of(minute));
}

void PollSchedule::space_out(Elapsed now) {
  // The rate limit bounds the writes. They may not starve the reads, on which rollbacks depend.
  double left = max_share - std::min(write_share(now), max_share / 2);

  // Each kind has an equal part of what is left, and the cheap ones pass on what they do not need.
  std::array<std::size_t, 3> cheapest_first = {nodes, queue, accounting};
  std::ranges::sort(cheapest_first, {}, [this](std::size_t kind) { return reads_[kind].share(); });
  double kinds_left = 3;
  for (const std::size_t kind : cheapest_first) {
    Read& read = reads_[kind];
    const double stretch = std::max(1.0, std::ceil(read.share() * kinds_left / left));
    read.ticks.interval = read.configured * static_cast<std::int64_t>(stretch);
    left -= read.share() / stretch;
    --kinds_left;
  }
}

Elapsed RateLimit::fits_at(Elapsed now, std::size_t per_minute, std::size_t calls) const {
  if (per_minute == 0) return forever;
  const std::size_t may_remain = per_minute - std::min(calls, per_minute);
  if (calls_.size() <= may_remain) return now;
  return std::max(now, calls_[calls_.size() - may_remain - 1] + minute);
}

void RateLimit::record(Elapsed now) {
  while (!calls_.empty() && calls_.front() + minute <= now) calls_.pop_front();
  calls_.push_back(now);
}

}  // namespace sjp
