#include "apps/sjpsim/batches.hpp"

#include "io/terminal/progress.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"

namespace sjp {

Batches::Batches(const Flags& flags, const LoadedInputs& loaded)
    : options_{.threads = flags.threads, .metrics = flags.metrics} {
  if (!flags.on_slurm.empty()) arrays_.emplace(flags, loaded);
}

std::vector<RunResult> Batches::run(const std::vector<Case>& cases, Replicas replicas,
                                    const std::string& stage, std::size_t inspected,
                                    const Inspect& inspect) {
  // The figures of each are kept until the end.
  constexpr std::size_t most_replays = 100'000;
  if (cases.size() * replicas.count > most_replays) {
    throw UsageError(counted(std::ssize(cases), "run") + " of " +
                     counted(static_cast<std::int64_t>(replicas.count), "replica") +
                     " each are more than the limit of " + counted(most_replays, "replay"));
  }
  ProgressBar bar(stage);
  RunOptions options = options_;
  options.progress = [&bar](std::int64_t done, std::int64_t total) { bar.update(done, total); };
  options.inspect = [&](const Replay& replay) {
    if (replay.replica == 0 && replay.case_index < inspected) inspect(replay);
  };
  options.replicas = replicas.count;
  options.first_replica = replicas.first;
  if (!arrays_) return run_cases(cases, options);

  std::vector<RunResult> results = arrays_->run(cases, options);
  // Schedules do not travel, so those that are wanted are made again here.
  std::vector<Case> wanted = cases;
  wanted.resize(std::min(inspected, cases.size()));
  options.replicas = 1;
  if (!arrays_->is_task()) std::ignore = run_cases(wanted, options);
  return results;
}

BatchRunner Batches::runner() {
  return [this](const auto& cases, Replicas replicas, const auto& stage) {
    return run(cases, replicas, stage);
  };
}

}  // namespace sjp
