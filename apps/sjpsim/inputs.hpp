// Reads the files that the flags name.
#pragma once

#include "apps/sjpsim/flags.hpp"
#include "apps/sjpsim/warnings.hpp"

namespace sjp {

struct LoadedInputs {
  Inputs inputs;
  /// The same with the files of `--against`.
  std::optional<Inputs> against;
  /// For `Study::source`.
  std::string source;
  /// Every file read, but for those that slurm.conf includes.
  Names files;
  /// From the flag or from `TZ`; empty for UTC.
  std::string time_zone;
  Warnings warnings;
  /// Of `why`: the reason why it explains a replay. Empty if it explains the record.
  std::string why_of_replay;
  /// The site of that record, with its loans as they were.
  std::optional<Inputs> as_recorded;
};

[[nodiscard]] LoadedInputs load_inputs(const Flags& flags);

/// The record, if there is one and no flag changes the run. Otherwise a replay of today's set-up.
[[nodiscard]] Case case_to_explain(const LoadedInputs& loaded);

/// The runs of the placements and sweeps, and then those of `--against` and of each `--try`.
[[nodiscard]] std::vector<Case> cases_of(const Flags& flags, const LoadedInputs& loaded);

/// What is known of the jobs and the machine, with the runs. It prints all the warnings.
[[nodiscard]] Study make_study(const LoadedInputs& loaded, const std::vector<Case>& cases,
                               std::vector<RunResult> runs);

}  // namespace sjp
