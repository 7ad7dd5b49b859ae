// sjpsim's command line.
#pragma once

#include "io/terminal/text_table.hpp"
#include "sim/lab/experiments/sweeps.hpp"
#include "sim/lab/experiments/tune.hpp"
#include "sim/lab/metrics/measure.hpp"

namespace sjp {

enum class Command : std::uint8_t {
  compare,
  why,
  job,
  advise,
  effect,
  diff,
  validate,
  tune,
  capture
};

/// Empty texts stand for flags that were not given.
struct Flags {
  Command command = Command::compare;
  /// The program's own name first.
  Names arguments;

  std::string site;
  std::string sacct;
  std::string sacct_format;
  std::string date_order;
  std::string time_zone;
  std::string swf;
  std::string journal;
  std::string workload;
  std::uint64_t seed = 1;
  std::string slurm_conf;
  std::string assoc;
  std::string qos;
  std::string reservations;
  std::string events;
  std::string config;

  /// The flags that describe a run, and then each `--set`.
  Change change;
  /// Placements, then each `--sweep`, then backfill.
  std::vector<Axis> axes;
  bool sweeps = false;
  /// The text of each `--try`.
  Names tries;
  std::string against;
  std::optional<std::size_t> seeds;
  /// `--unexplained`.
  std::optional<bool> keeps_unexplained;
  /// `why --replay`.
  bool replays = false;
  /// `validate --forecast`.
  bool tests_forecast = false;
  /// Of `job`.
  std::string job;
  /// `advise --steps`.
  bool all_steps = false;
  /// The two folders of `diff`.
  std::string earlier_site;
  std::string later_site;
  TuneOptions tune;

  std::size_t threads = 0;
  std::string on_slurm;
  std::string sbatch_flags;
  std::string array_task;

  OutputFormat format = OutputFormat::aligned;
  std::vector<Grouping> by;
  std::string jobs_out;
  std::size_t replica = 0;
  std::string report;
  MetricOptions metrics;

  std::string capture_folder;
  std::string since;
  std::string until;
  bool anonymize = false;

  /// It asks for more than one set-up.
  [[nodiscard]] bool compares() const {
    return !axes.empty() || !tries.empty() || !against.empty();
  }
};

/// Nothing if it has answered `--help` or `--version`. Throws `UsageError`.
[[nodiscard]] std::optional<Flags> parse_flags(int argc, char** argv);

/// For a command that searches. Throws `UsageError`.
void require_one_set_up(const Flags& flags, const std::string& command);

}  // namespace sjp
