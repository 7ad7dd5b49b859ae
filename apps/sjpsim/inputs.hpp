// Reads the files that the flags name.
#pragma once

#include "apps/sjpsim/flags.hpp"

namespace sjp {

struct LoadedInputs {
  Inputs inputs;
  /// For `Study::source`.
  std::string source;
  /// Every file read, but for those that slurm.conf includes.
  Names files;
  Names warnings;
};

[[nodiscard]] LoadedInputs load_inputs(const Flags& flags);

/// A study without runs: what is known of the jobs and the machine, and all that the user should
/// hear before the work begins, which it also prints.
[[nodiscard]] Study begin_study(const LoadedInputs& loaded, const std::vector<Case>& cases);

/// Adds the runs, and prints their warnings.
void add_runs(Study& study, std::vector<RunResult> runs);

}  // namespace sjp
