#include "model/slurm/availability.hpp"

#include <algorithm>
#include <cstring>

namespace sjp {

bool operator==(const std::vector<Booking>& one, const std::vector<Booking>& other) {
  static_assert(std::has_unique_object_representations_v<Booking>);
  return one.size() == other.size() &&
         (one.empty() || std::memcmp(one.data(), other.data(), one.size() * sizeof(Booking)) == 0);
}

std::size_t Availability::cut(Time at) {
  if (at <= steps_.front().from) return 0;
  auto step = std::ranges::upper_bound(steps_, at, {}, &Step::from) - 1;
  if (step->from != at) step = steps_.insert(step + 1, {at, step->free});
  return static_cast<std::size_t>(step - steps_.begin());
}

void Availability::give(Time from, const Tres& amount) {
  if (from >= never) return;
  for (std::size_t step = cut(std::max(from, steps_.front().from + 1)); step < steps_.size();
       ++step) {
    steps_[step].free += amount;
  }
}

void Availability::take(Time from, Time until, const Tres& amount) {
  if (from >= std::min(until, never)) return;
  const std::size_t first = cut(from);
  const std::size_t last = until < never ? cut(until) : steps_.size();
  for (std::size_t step = first; step < last; ++step) steps_[step].free -= amount;
}

Time Availability::earliest(const Tres& need, Seconds length_s, Time latest) const {
  Time start = never;
  for (const Step& step : steps_) {
    if (start == never && step.from > latest) break;
    if (start != never && step.from >= start + length_s) break;
    start = step.free.covers(need) ? std::min(start, step.from) : never;
  }
  return start;
}

}  // namespace sjp
