// Writing all that `sjpsim --site` needs, from a live cluster.
#pragma once

#include <optional>
#include "io/traces/slurm_commands.hpp"

namespace sjp {

struct CaptureOptions {
  std::string folder;
  Period period;
  bool anonymize = false;
  OnWindow on_window;
};

struct Captured {
  std::int64_t nodes = 0;
  std::int64_t partitions = 0;
  std::int64_t job_rows = 0;
  /// Submitted before the period, and kept for a warm start.
  std::int64_t earlier_rows = 0;
  Names warnings;
};

/// Writes slurm.conf, trace.sacct, assoc.txt, qos.txt, reservations.txt, events.txt and, under a
/// tree, topology.conf. It replaces only an earlier capture, and only once every call has
/// succeeded.
[[nodiscard]] Captured capture_site(const CaptureOptions& options);

/// When the period begins, if a capture wrote that slurm.conf. Its stamps are then in UTC.
[[nodiscard]] std::optional<Time> captured_since(const std::string& slurm_conf);

}  // namespace sjp
