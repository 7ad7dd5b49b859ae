#include "sim/engine/sched/readiness.hpp"

namespace sjp::engine {

void Readiness::reset(const Allocations& allocations, Time now, Time until) {
  const auto span_s = static_cast<std::size_t>(until - now);
  now_ = now;
  step_bits_ = static_cast<unsigned>(std::bit_width(span_s / most_steps));
  std::uint16_t last = 0;
  sets_[last] = allocations.with_room();
  const std::span<const Allocations::Release> releases = allocations.releases();
  auto release = releases.begin();
  std::size_t full_nodes = allocations.sizes().size();
  sets_[last].for_each([&](NodeIndex) { --full_nodes; });
  for (std::size_t step = 0; step <= span_s >> step_bits_; ++step) {
    const std::uint16_t before = last;
    const Time ends_at = now + static_cast<Seconds>((step + 1) << step_bits_);
    for (; full_nodes > 0 && release != releases.end() && release->at < ends_at; ++release) {
      if (sets_[last].contains(release->node)) continue;
      if (last == before) sets_[++last] = sets_[before];
      sets_[last].insert(release->node);
      --full_nodes;
    }
    set_of_step_[step] = last;
  }
}

}  // namespace sjp::engine
