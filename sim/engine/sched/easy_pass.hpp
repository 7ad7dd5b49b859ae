// EASY backfill: start what fits in order of priority, reserve for the first job that does not,
// and let a later job start only if it cannot delay that one.
#pragma once

#include "sim/engine/sched/pass.hpp"

namespace sjp::engine {

class EasyPass {
 public:
  explicit EasyPass(const PassContext& context);

  void run(Time now);
  /// The job that the last pass reserved for, if any.
  [[nodiscard]] const std::vector<JobSlot>& blocked() const { return blocked_; }

 private:
  /// What holds for the jobs behind this one in its line.
  enum class Verdict : std::uint8_t { started, none_fits, shorter_may_fit };

  /// A job that does not fit is passed over only for a cap, or for nodes that are out of use.
  [[nodiscard]] bool first_misfit_is_head() const {
    return context_.machine.is_all_in_use() && !context_.waiting.has_caps();
  }
  bool start_until_blocked();
  void backfill();
  Verdict try_behind_head(const Cursor& cursor);
  bool find_shares(const Lane& lane, Seconds limit_s);
  template <class Accepts>
  bool first_fit(const Shape& shape, Accepts accepts);
  bool find_shares_sparing_head(const Shape& shape);
  bool spares_head(const Lane& lane, Seconds limit_s);
  void reserve_for_head();

  PassContext context_;
  QueueIterator walk_;
  Outlook outlook_;
  NodeChooser chooser_;
  UsableNodes room_;
  NodeSet candidates_;
  std::vector<NodeAllocation> shares_;
  Time now_ = 0;

  std::vector<JobSlot> blocked_;
  Cursor head_;
  /// When the head can start. It is worked out only once a later job needs it.
  std::optional<Time> head_at_;
  /// The CPUs that are free then, over all nodes, beyond the head's own.
  std::int64_t spare_cpus_ = 0;
  /// False for a head to which all CPUs are alike, of which `spare_cpus_` tells all.
  bool head_minds_nodes_ = false;
  UsableNodes head_room_;
  /// At `head_at_`, less what jobs that run past it have taken. It names no nodes for the head,
  /// which may take any that are left.
  Outlook head_outlook_;
};

}  // namespace sjp::engine
