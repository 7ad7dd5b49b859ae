// Reading `slurm.conf`, or what `scontrol show config`, `nodes` and `partitions` print.
#pragma once

#include "model/slurm/scheduler_config.hpp"

namespace sjp {

/// A file's text with all that it includes and its topology. It is read once, since it may be
/// standard input, and can then be interpreted under any overrides.
struct SlurmConfText {
  struct Line {
    /// `file:line`, for messages.
    std::string origin;
    /// Without comments, and with continuations joined.
    std::string text;
  };

  std::string name;
  std::vector<Line> lines;
  /// Of `topology.conf` beside it.
  std::vector<Line> topology;
  Names warnings;
};

struct SlurmConfOptions {
  /// `KEY=VALUE`, applied last: a key of `slurm.conf`, or a scheduler parameter such as
  /// `bf_window=2880`, `bf_busy_nodes` or `bf_busy_nodes=no`. A wrong one is a `UsageError`.
  Names overrides;
  /// `NodeName=` and `PartitionName=` lines, after the file's own. New nodes join the `Partitions=`
  /// of their line. Those that are then in no partition join the default one.
  Names added_lines;
  /// Nodes and partitions are not read, for a caller that brings its own machine.
  bool policy_only = false;
};

/// The file may be gzipped, or `-`.
[[nodiscard]] SlurmConfText load_slurm_conf(const std::string& path);
/// For a text that has no folder, and so can include nothing.
[[nodiscard]] SlurmConfText slurm_conf_from_string(std::string_view text,
                                                   const std::string& name = "slurm.conf");

/// Whether an override is `partition.NAME.KEY=VALUE` or `node.NAME.KEY=VALUE`.
[[nodiscard]] bool is_machine_assignment(std::string_view text);

/// Throws `Error`, with the file and line.
[[nodiscard]] SlurmConf interpret_slurm_conf(const SlurmConfText& text,
                                             const SlurmConfOptions& options = {});

/// Both steps at once.
[[nodiscard]] SlurmConf read_slurm_conf(const std::string& path, const Names& overrides = {});
[[nodiscard]] SlurmConf parse_slurm_conf(std::string_view text, const Names& overrides = {});

/// `22.05` or `slurm 22.05.8`.
[[nodiscard]] std::optional<SlurmVersion> parse_slurm_version(std::string_view text);

}  // namespace sjp
