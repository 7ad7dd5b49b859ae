// One moment of the daemon. Every answer that only reads is a function of it.
#pragma once

#include "model/daemon/status.hpp"

namespace sjp {

class HelpDesk;

struct RequestContext {
  Status status;
  Time now = 0;
  /// The settings file, or empty.
  std::string config_path;
  std::string mode_source;
  /// Zero on a real Slurm.
  double demo_speed = 0;
  /// Without one, there are no forecasts.
  std::shared_ptr<HelpDesk> help_desk;

  [[nodiscard]] const Settings& settings() const { return *status.settings; }
  /// The controller has been read, and the table is of the same nodes.
  [[nodiscard]] bool has_data() const;
  /// Throws `Error`, with the cause, unless it has.
  void require_data() const;
  /// Whether `PrivateData` has this word, such as `jobs`.
  [[nodiscard]] bool is_private(std::string_view what) const;
  /// The hook declines every job (rule `stale-table`).
  [[nodiscard]] bool is_stale() const;
};

/// A node's CPUs add up to allocated, withheld and free; stranded ones are among the free.
struct NodeFigures {
  /// `up`, `asleep` or `unavailable`.
  std::string_view state;
  Tres capacity;
  Tres allocated;
  /// Not allocated and yet no room: reserved, promised to a pinned job, or out of service.
  Tres withheld;
  Tres free;
  double usable_cpus = 0;
  double stranded_cpus = 0;
};

[[nodiscard]] NodeFigures figures_of(const RequestContext& context, NodeIndex node);

/// For each node, the names of its partitions.
[[nodiscard]] std::vector<Names> partitions_by_node(const Cluster& cluster);

[[nodiscard]] std::string_view state_text(JobState state);
/// Why a pending job waits, in a few words.
[[nodiscard]] std::string_view reason_text(const Job& job);

[[nodiscard]] double rounded(double value, int decimals = 2);

}  // namespace sjp
