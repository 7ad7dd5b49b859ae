// What a scheduler is given to work with.
#pragma once

#include "sim/engine/queue/queue_iterator.hpp"
#include "sim/engine/select/node_selection.hpp"

namespace sjp::engine {

/// Slurm plans as if a job without a limit ran for a year.
inline constexpr Seconds longest_plan_s = 365 * day_s;

[[nodiscard]] inline Time planned_end(Time start_at, Seconds limit_s) {
  return start_at + (limit_s >= unlimited ? longest_plan_s : limit_s);
}

/// What came of preempting for a job.
struct Preempted {
  bool has_started = false;
  /// Where it will start once its victims have ended; empty if there are none.
  std::span<const NodeAllocation> awaited;
};

/// A part of a heterogeneous job, in the lane of its cursor.
struct Component {
  Cursor cursor;
  std::vector<NodeAllocation> shares;
};

class Starter {
 public:
  /// Starts the job at `cursor` in `lane`, which is one of its line's.
  virtual void start(const Cursor& cursor, const Lane& lane, std::span<const NodeAllocation> shares,
                     bool backfilled) = 0;
  virtual void start_together(std::span<const Component> components) = 0;
  /// For the job at `cursor`, which does not fit in its room as it is.
  virtual Preempted preempt_for(const Cursor& cursor, NodeRule rule, const UsableNodes& room,
                                bool backfilled) = 0;

 protected:
  ~Starter() = default;
};

struct PassContext {
  const SchedulerPolicy& policy;
  const Machine& machine;
  const PendingQueue& waiting;
  const Preemption& preemption;
  Starter& starter;
};

/// Whether the job would fit in its room if nothing ran there.
[[nodiscard]] bool fits_when_idle(const Machine& machine, const Shape& shape,
                                  const UsableNodes& room);

/// `bf_min_prio_reserve` and `bf_min_age_reserve`: whether nodes may be kept idle for the job.
[[nodiscard]] bool may_reserve(const SchedulerPolicy& policy, const Cursor& cursor, Time now);

}  // namespace sjp::engine
