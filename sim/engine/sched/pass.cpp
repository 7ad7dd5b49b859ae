#include "sim/engine/sched/pass.hpp"

namespace sjp::engine {

bool fits_when_idle(const Machine& machine, const Shape& shape, const UsableNodes& room) {
  // The request cache has seen to it that the shape fits in all of its nodes.
  if (room.nodes == shape.nodes) return true;
  if (!room.nodes.contains_all(shape.required)) return false;
  std::int32_t nodes = 0;
  std::int64_t cpus = 0;
  return room.nodes.any_also_in(shape.nodes, [&](NodeIndex node) {
    const NodeSize& size = machine.allocations().sizes()[node];
    cpus += shape.usable_cpus(size, size.capacity);
    return ++nodes >= shape.min_nodes && cpus >= shape.cpus;
  });
}

bool may_reserve(const SchedulerPolicy& policy, const Cursor& cursor, Time now) {
  return cursor.priority() >= policy.bf_min_prio_reserve &&
         now - cursor.entry().accrues_from >= policy.bf_min_age_reserve_s;
}

}  // namespace sjp::engine
