#include "apps/sjpsim/job_array.hpp"

#include <chrono>
#include <filesystem>
#include <iostream>
#include <thread>

#include "io/terminal/command.hpp"
#include "io/text/output_file.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/shell.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

namespace fs = std::filesystem;

/// Within Slurm's default `MaxArraySize`. A larger batch gives each task several replicas.
constexpr std::size_t most_tasks = 1000;
constexpr int longest_rest_s = 30;

}  // namespace

/// Replica `r` of case `c` is item `c * replicas + r`, and belongs to task `item % most_tasks`.
class JobArrays::Batch {
 public:
  Batch(const ResultStore& store, const std::vector<Case>& cases, std::size_t replicas,
        std::size_t first)
      : cases_(cases), replicas_(replicas), first_(first) {
    for (const Case& run : cases) {
      results_.push_back(unmeasured(run, replicas));
      for (std::size_t replica = 0; replica < replicas; ++replica) {
        missing_.push_back(paths_.size());
        paths_.push_back(fs::absolute(store.path_of(run, first + replica)));
      }
    }
    collect();
  }

  void collect() {
    std::erase_if(missing_, [this](std::size_t item) {
      std::optional<Measurement> stored = ResultStore::load(paths_[item]);
      if (stored) results_[item / replicas_].replicas[item % replicas_] = std::move(*stored);
      return stored.has_value();
    });
  }

  void do_task(std::size_t task, const MetricOptions& metrics) const {
    for (const std::size_t item : missing_) {
      if (item % most_tasks != task) continue;
      ResultStore::save(paths_[item],
                        run_replica(cases_[item / replicas_], first_ + item % replicas_, metrics));
    }
  }

  /// As `--array` takes them.
  [[nodiscard]] std::string missing_tasks() const {
    std::vector<bool> wanted(most_tasks + 1);
    for (const std::size_t item : missing_) wanted[item % most_tasks] = true;
    Names ranges;
    for (std::size_t first = 0, last = 0; first < most_tasks; first = ++last) {
      if (!wanted[first]) continue;
      while (wanted[last + 1]) ++last;
      ranges.push_back(std::to_string(first) + (last > first ? "-" + std::to_string(last) : ""));
    }
    return join(ranges);
  }

  /// The same on a resume, which is how that finds an array that is still at work.
  [[nodiscard]] std::string name() const { return "sjpsim-" + hash_of(paths_); }

  [[nodiscard]] bool in_queue() const {
    return !trim(command_output(
                     {"squeue", "--noheader", "--all", "--me", "--format=%i", "--name=" + name()}))
                .empty();
  }

  [[nodiscard]] std::int64_t size() const { return std::ssize(paths_); }
  [[nodiscard]] std::int64_t missing() const { return std::ssize(missing_); }
  [[nodiscard]] const std::vector<RunResult>& results() const { return results_; }

 private:
  const std::vector<Case>& cases_;
  std::size_t replicas_;
  std::size_t first_;
  Names paths_;
  std::vector<std::size_t> missing_;
  std::vector<RunResult> results_;
};

JobArrays::JobArrays(const Flags& flags, const LoadedInputs& loaded)
    : flags_(flags), store_(flags, loaded) {
  std::error_code failure;
  fs::create_directories(flags.on_slurm, failure);
  if (failure) throw Error("cannot make " + flags.on_slurm + ": " + failure.message());
}

std::vector<RunResult> JobArrays::run(const std::vector<Case>& cases, const RunOptions& options) {
  Batch batch(store_, cases, options.replicas, options.first_replica);
  ++batches_;
  if (is_task()) {
    const std::string own = std::to_string(batches_) + ":";
    if (flags_.array_task.starts_with(own)) {
      const auto task = parse_number<std::size_t>(flags_.array_task.substr(own.size()));
      if (!task) throw UsageError("--array-task is for the jobs that --on-slurm submits");
      batch.do_task(*task, options.metrics);
      throw TaskDone();
    }
    if (batch.missing() > 0) throw Error("the inputs have changed since this job was submitted");
  } else if (batch.missing() > 0) {
    if (!batch.in_queue()) submit(batch);
    await(batch, options);
  }
  return batch.results();
}

void JobArrays::submit(const Batch& batch) const {
  const fs::path stem = fs::absolute(flags_.on_slurm) / batch.name();
  Names command = flags_.arguments;
  command.front() = fs::read_symlink("/proc/self/exe");
  write_file(stem.string() + ".sh", [&](std::ostream& script) {
    script << "#!/bin/sh\n#SBATCH --ntasks=1 " << flags_.sbatch_flags << '\n'
           << "cd " << shell_line({fs::current_path()}) << " || exit\n"
           << "exec " << shell_line(command) << " --array-task " << batches_
           << ":\"$SLURM_ARRAY_TASK_ID\"\n";
  });
  const std::string id = command_output(
      {"sbatch", "--parsable", "--job-name=" + batch.name(), "--array=" + batch.missing_tasks(),
       "--output=" + stem.string() + "-%a.log", stem.string() + ".sh"});
  std::cerr << "Job array " << trim(id) << " has " << grouped(batch.missing()) << " of "
            << counted(batch.size(), "replica") << " to do. The same command resumes.\n";
}

void JobArrays::await(Batch& batch, const RunOptions& options) const {
  // Files are looked at each second, and the controller is asked ever more seldom.
  for (int rest_s = 1; batch.missing() > 0; rest_s = std::min(2 * rest_s, longest_rest_s)) {
    const bool working = batch.in_queue();
    for (int slept_s = 0; slept_s < rest_s && batch.missing() > 0; ++slept_s) {
      std::this_thread::sleep_for(std::chrono::seconds(1));
      batch.collect();
      options.progress(batch.size() - batch.missing(), batch.size());
    }
    if (!working && batch.missing() > 0) {
      throw Error(counted(batch.missing(), "replica") + " gave no result: see " + flags_.on_slurm +
                  "/" + batch.name() + "-*.log; the same command tries them again");
    }
  }
}

}  // namespace sjp
