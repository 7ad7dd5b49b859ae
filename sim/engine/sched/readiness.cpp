#include "sim/engine/sched/readiness.hpp"

namespace sjp::engine {

void Readiness::reset(const Allocations& allocations, Time now, Time until) {
  constexpr std::size_t most_steps = 256;
  const auto span_s = static_cast<std::size_t>(until - now);
  now_ = now;
  step_bits_ = static_cast<unsigned>(std::bit_width(span_s / most_steps));
  steps_.resize((span_s >> step_bits_) + 1);
  const std::span<const Allocations::Release> releases = allocations.releases();
  auto release = releases.begin();
  for (std::size_t step = 0; step < steps_.size(); ++step) {
    steps_[step] = step == 0 ? allocations.with_room() : steps_[step - 1];
    const Time ends_at = now + static_cast<Seconds>((step + 1) << step_bits_);
    for (; release != releases.end() && release->at < ends_at; ++release) {
      steps_[step].insert(release->node);
    }
  }
}

}  // namespace sjp::engine
