// Where the runs of a command are done: on this machine's cores, or as job arrays.
#pragma once

#include "apps/sjpsim/inputs.hpp"
#include "apps/sjpsim/job_array.hpp"
#include "sim/lab/experiments/runner.hpp"
#include "sim/lab/experiments/search.hpp"

namespace sjp {

class Batches {
 public:
  using Inspect = std::function<void(const Replay&)>;

  Batches(const Flags& flags, const LoadedInputs& loaded);

  /// `inspect` sees the first replica of each of the first `inspected` cases.
  [[nodiscard]] std::vector<RunResult> run(const std::vector<Case>& cases, Replicas replicas,
                                           const std::string& stage, std::size_t inspected = 0,
                                           const Inspect& inspect = {});
  [[nodiscard]] BatchRunner runner();

 private:
  RunOptions options_;
  std::optional<JobArrays> arrays_;
};

}  // namespace sjp
