// Slurm's main scheduler: jobs start in strict order, and one that must wait keeps all behind it
// out of its partition and off that partition's nodes.
#pragma once

#include "sim/engine/sched/pass.hpp"

namespace sjp::engine {

class MainPass {
 public:
  /// A quick pass looks no deeper than `default_queue_depth`.
  enum class Depth : std::uint8_t { quick, full };

  explicit MainPass(const PassContext& context);

  void run(Time now, Depth depth);
  /// The jobs that the last pass left waiting for resources rather than for their turn.
  [[nodiscard]] const std::vector<JobSlot>& blocked() const { return blocked_; }

 private:
  [[nodiscard]] bool is_closed(const PartitionRequest& option) const;
  [[nodiscard]] bool is_too_deep_in_partition(const PartitionRequest& option);
  bool try_start(const Cursor& cursor);
  void block(const Cursor& cursor);

  PassContext context_;
  QueueIterator walk_;
  Outlook outlook_;
  NodeChooser chooser_;
  UsableNodes room_;
  Time now_ = 0;

  /// The nodes that no blocked job has taken out of this pass.
  NodeSet open_nodes_;
  std::vector<bool> closed_partitions_;
  Names closed_reservations_;
  bool all_are_closed_ = false;
  std::vector<std::int32_t> partition_depths_;
  std::vector<JobSlot> blocked_;
};

}  // namespace sjp::engine
