#include "apps/sjpsim/batches.hpp"

#include "io/terminal/progress.hpp"

namespace sjp {

Batches::Batches(const Flags& flags, const LoadedInputs& /*loaded*/)
    : options_{.threads = flags.threads, .metrics = flags.metrics} {}

std::vector<RunResult> Batches::run(const std::vector<Case>& cases, std::size_t replicas,
                                    const std::string& stage, std::size_t inspected,
                                    const Inspect& inspect) {
  ProgressBar bar(stage);
  RunOptions options = options_;
  options.progress = [&bar](std::int64_t done, std::int64_t total) { bar.update(done, total); };
  options.inspect = [&](const Replay& replay) {
    if (replay.replica == 0 && replay.case_index < inspected) inspect(replay);
  };
  options.replicas = replicas;
  return run_cases(cases, options);
}

}  // namespace sjp
