// Slurm's backfill cycle. In order of priority, each job starts now or is promised whole nodes at
// the first time that running jobs' limits and the promises before it allow.
#pragma once

#include <set>

#include "sim/engine/sched/bf_limits.hpp"
#include "sim/engine/sched/node_space.hpp"
#include "sim/engine/sched/pass.hpp"

namespace sjp::engine {

struct Promise {
  JobSlot job = 0;
  std::uint32_t order = 0;
  std::uint32_t priority = 0;
  NodeIndex node = 0;
  Time start_at = 0;

  bool operator==(const Promise&) const = default;
};

class Backfill {
 public:
  /// The plan is thrown away after each cycle, so unless someone reads the promises, a cycle can
  /// end as soon as none of the remaining jobs could start now. The same jobs start either way.
  enum class Extent : std::uint8_t { starts_only, whole_plan };

  explicit Backfill(const PassContext& context);

  void run(Time now, Extent extent);
  /// Those of the last cycle, if it made the whole plan.
  [[nodiscard]] const std::vector<Promise>& promises() const { return promises_; }

 private:
  enum class Outcome : std::uint8_t { started, booked, unplanned };
  struct Hopeful {
    const PendingLine* line = nullptr;
    const Lane* lane = nullptr;
  };

  void begin_cycle(Time now, Extent extent);
  [[nodiscard]] bool is_over() const;
  [[nodiscard]] bool any_may_start();
  [[nodiscard]] bool may_start(const Hopeful& hopeful);
  /// Returns whether the jobs behind it in its lane are worth a look.
  bool consider(const Cursor& cursor);
  /// Starts the job, or keeps the nodes of its victims for it. False if preempting does not help.
  bool preempts_now(const Cursor& cursor);
  [[nodiscard]] bool may_preempt(const PendingLine& line, const Lane& lane) const;
  Outcome plan(const Cursor& cursor, Time from, bool now_only);
  /// Leaves in `room_` the nodes that are not promised while a job would run.
  bool find_unbooked(const Lane& lane, const Shape& shape, Time from, Seconds limit_s,
                     Time* next_try_at = nullptr);
  /// Slurm tries each time at which a promise ends. This skips those that must fail.
  [[nodiscard]] Time first_useful_try(const Shape& shape, Time from, Seconds limit_s);
  /// When Slurm, at its try for `from`, expects the shape to fit in `room_`. It is `never` if that
  /// is after the next try or the window.
  [[nodiscard]] Time expected_fit_at(const Shape& shape, Time from, Time next_try_at);
  const NodeSet& set_chosen(std::span<const NodeAllocation> shares);
  bool try_book(const Cursor& cursor, Time start_at, const NodeSet& nodes);

  /// Starts or books a heterogeneous job, at the turn of the first of its components.
  void plan_together(const Cursor& first);
  [[nodiscard]] std::vector<Component> components_of(std::uint32_t het_job) const;
  /// Whether they could all start on the nodes in service if nothing ran.
  [[nodiscard]] bool fit_when_idle(std::span<const Component> components);
  /// Gives it the lane and the shares with which it can start soonest, and returns when. `taken`
  /// are the nodes that other components would have now.
  Time place(Component& component, Time from, const NodeSet& taken);
  /// Leaves `outlook_` at the time that it returns, unless that is `never`.
  Time first_fit_of(const Lane& lane, Seconds limit_s, Time from, const NodeSet& taken);

  [[nodiscard]] Time resume_at(const PartitionRequest& option, Seconds limit_s) const;
  void note(const PartitionRequest& option, Seconds limit_s, Time resume_at) const;
  [[nodiscard]] NodeRule rule_for(const Lane& lane) const;
  [[nodiscard]] SlurmVersion version() const { return context_.machine.cluster().version; }
  [[nodiscard]] Time rounded(Time time) const;

  PassContext context_;
  QueueIterator walk_;
  Outlook outlook_;
  NodeChooser chooser_;
  NodeSpace plan_;
  BackfillLimits counts_;
  UsableNodes room_;
  NodeSet chosen_;
  NodeSet unbooked_;
  Readiness readiness_;
  /// Many cycles meet only jobs that a cap holds.
  bool knows_readiness_ = false;

  std::uint32_t cycle_ = 0;
  Time now_ = 0;
  Extent extent_ = Extent::whole_plan;
  std::int32_t tested_ = 0;
  std::int32_t started_ = 0;
  bool plan_is_full_ = false;
  std::vector<Promise> promises_;
  std::set<std::uint32_t> planned_het_jobs_;
  /// By partition, for `bf_job_part_count_reserve`.
  std::vector<std::int32_t> booked_jobs_;
  /// Lanes that may have a job that can start now. The last was found so since the last change.
  std::vector<Hopeful> hopefuls_;
  bool last_hopeful_holds_ = false;
};

}  // namespace sjp::engine
