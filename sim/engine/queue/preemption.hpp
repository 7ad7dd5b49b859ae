// Which running jobs may be preempted, and which of them Slurm takes to make room for a job.
#pragma once

#include <map>

#include "model/slurm/scheduler_config.hpp"
#include "sim/engine/priority/accounts.hpp"
#include "sim/engine/queue/sized_request.hpp"
#include "sim/engine/select/node_selection.hpp"

namespace sjp::engine {

enum class PreemptMode : std::uint8_t { off, cancel, requeue, suspend };

/// A running job that some other could preempt.
struct Preemptable {
  HoldKey job = 0;
  /// Counts submissions.
  std::uint32_t order = 0;
  std::int32_t tier = 0;
  const Qos* qos = nullptr;
  PreemptMode mode = PreemptMode::off;
  Seconds grace_s = 0;
  Time start_at = 0;
  Time exempt_until = 0;
  /// What it holds now.
  std::vector<NodeAllocation> shares;
  /// It has been told to end, and its grace time runs.
  bool is_doomed = false;
};

class Preemption {
 public:
  /// The jobs to preempt, and where the preemptor will then run. Good until the next call.
  struct Plan {
    std::vector<Preemptable*> victims;
    std::span<const NodeAllocation> shares;
  };

  Preemption(const SlurmConf& conf, const Accounting& accounting, const Machine& machine);

  [[nodiscard]] bool is_on() const { return conf_.preemption.type != PreemptPolicy::Type::none; }
  [[nodiscard]] bool has_candidates() const { return !running_.empty(); }
  /// When the last exempt time ends.
  [[nodiscard]] Time exempt_until() const { return exempt_until_; }
  /// Below 2^15. A QOS stands lower than each that may preempt it.
  [[nodiscard]] std::uint32_t level_of(const Qos* qos) const;

  /// Keeps the job if anything could preempt it. Its mode, grace and exempt time are filled in.
  void note_start(Preemptable job, PartitionIndex partition);
  void forget(HoldKey job) { running_.erase(job); }
  [[nodiscard]] Preemptable& find(HoldKey job) { return running_.at(job); }

  [[nodiscard]] bool may_preempt(const Owner& owner, const PartitionRequest& option,
                                 Time now) const;
  /// For a job that does not fit in its room as it is. Without victims if nothing would do.
  [[nodiscard]] Plan plan(const Owner& owner, const PartitionRequest& option, NodeRule rule,
                          const UsableNodes& room, Time now);

 private:
  using Candidates = std::vector<Preemptable*>;

  [[nodiscard]] bool yields(const Preemptable& job, const Owner& owner,
                            const PartitionRequest& option, Time now) const;
  [[nodiscard]] Candidates candidates(const Owner& owner, const PartitionRequest& option,
                                      const NodeSet& nodes, Time now);
  /// How many of the first must go for the shape to fit; zero if all are too few.
  std::size_t needed_of(const Candidates& candidates, const Shape& shape, const UsableNodes& room);

  const SlurmConf& conf_;
  Outlook outlook_;
  NodeChooser chooser_;
  std::vector<bool> preemptible_partitions_;
  /// For each QOS that another may preempt: the length of the longest chain of those above it.
  std::map<const Qos*, std::uint32_t> depths_;
  std::map<HoldKey, Preemptable> running_;
  Time exempt_until_ = -never;
};

}  // namespace sjp::engine
