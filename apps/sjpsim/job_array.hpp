// `--on-slurm`: the runs of a command as Slurm job arrays.
//
// Each task runs the user's own command again. That is deterministic, so it comes to the same
// batches in the same order: it finds the results of the earlier ones stored, does its share of
// the one that it was made for, and ends.
#pragma once

#include "apps/sjpsim/result_store.hpp"
#include "sim/lab/experiments/runner.hpp"

namespace sjp {

class JobArrays {
 public:
  /// How a task leaves the command in the middle.
  struct TaskDone {};

  JobArrays(const Flags& flags, const LoadedInputs& loaded);

  /// Submits what is neither stored nor still in the queue, and waits for it.
  [[nodiscard]] std::vector<RunResult> run(const std::vector<Case>& cases,
                                           const RunOptions& options);

  [[nodiscard]] bool is_task() const { return !flags_.array_task.empty(); }

 private:
  class Batch;

  void submit(const Batch& batch) const;
  void await(Batch& batch, const RunOptions& options) const;

  const Flags& flags_;
  ResultStore store_;
  std::size_t batches_ = 0;
};

}  // namespace sjp
