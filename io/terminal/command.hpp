// Running another program, such as one of Slurm's commands.
#pragma once

#include "model/slurm/cluster.hpp"

namespace sjp {

struct CommandOptions {
  /// `NAME=value` sets a variable for the program, and a bare `NAME` unsets it.
  Names environment;
  /// After this long the program is killed.
  Seconds timeout_s = 10 * minute_s;
};

struct CommandOutcome {
  /// 128 and the signal's number, if one ended it.
  int status = 0;
  std::string out;
  std::string err;
};

/// Runs a program from the PATH, without a shell or any input. Throws `Error` if it cannot be
/// started, runs out of time, or prints more than 4 GB on one stream.
[[nodiscard]] CommandOutcome run_command(const Names& arguments,
                                         const CommandOptions& options = {});

/// For a status other than 0: that the program failed, and its last words.
[[nodiscard]] std::string failure_text(const std::string& program, const CommandOutcome& outcome);

/// Its standard output. A status other than 0 is an `Error` too, with that text.
[[nodiscard]] std::string command_output(const Names& arguments,
                                         const CommandOptions& options = {});

}  // namespace sjp
