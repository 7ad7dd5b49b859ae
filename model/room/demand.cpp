#include "model/room/demand.hpp"

#include <algorithm>
#include <bit>
#include <vector>

namespace sjp {
namespace {

constexpr std::size_t most_steps = 7 * day_s / Demand::step_s;

/// For each step, the highest value within so many more, less its own.
std::vector<double> rises_in(const std::deque<Shares>& wanted, std::size_t resource,
                             std::size_t steps) {
  std::vector<double> rises;
  // The positions ahead that no nearer one outdoes, the highest first.
  std::deque<std::size_t> peaks;
  for (std::size_t at = wanted.size(); at-- > 0;) {
    while (!peaks.empty() && wanted[peaks.back()][resource] <= wanted[at][resource])
      peaks.pop_back();
    peaks.push_back(at);
    if (peaks.front() > at + steps) peaks.pop_front();
    if (at + steps < wanted.size())
      rises.push_back(wanted[peaks.front()][resource] - wanted[at][resource]);
  }
  return rises;
}

}  // namespace

void Demand::record(const Shares& wanted, Time now) {
  const Time step = now / step_s;
  if (!wanted_.empty() && step == last_step_) return;
  for (Time gap = std::min<Time>(step - last_step_, most_steps); !wanted_.empty() && gap > 1; --gap)
    wanted_.push_back(wanted_.back());
  wanted_.push_back(wanted);
  while (wanted_.size() > most_steps) wanted_.pop_front();
  if (step * step_s / hour_s != last_step_ * step_s / hour_s) rises_ = {};
  last_step_ = step;
}

Shares Demand::likely_rise(Seconds within_s) const {
  const auto steps = static_cast<std::size_t>(std::max<Seconds>(within_s - 1, 0) / step_s);
  const std::size_t doublings = std::min<std::size_t>(std::bit_width(steps), rises_.size() - 1);
  std::optional<Shares>& rise = rises_.at(doublings);
  if (!rise) rise = median_rise(std::size_t{1} << doublings);
  return *rise;
}

Shares Demand::median_rise(std::size_t steps) const {
  Shares rise{};
  for (std::size_t resource = 0; resource < rise.size(); ++resource) {
    std::vector<double> rises = rises_in(wanted_, resource, steps);
    if (rises.empty()) continue;
    const auto middle = rises.begin() + (std::ssize(rises) / 2);
    std::ranges::nth_element(rises, middle);
    rise[resource] = *middle;
  }
  return rise;
}

}  // namespace sjp
