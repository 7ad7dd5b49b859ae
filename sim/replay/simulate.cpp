#include "sim/replay/simulate.hpp"

#include "sim/replay/replay.hpp"

namespace sjp {

Schedule simulate(const Scenario& scenario, const ProgressFunction& progress) {
  return scenario.placement == PlacementKind::packer ? engine::replay_packed(scenario, progress)
                                                     : engine::replay_plain(scenario, progress);
}

}  // namespace sjp
