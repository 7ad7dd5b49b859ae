// Writing all that `sjpsim --site` needs, from a live cluster.
#pragma once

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
  Names warnings;
};

/// Writes slurm.conf, trace.sacct, assoc.txt, qos.txt and, under a tree, topology.conf. It replaces
/// only an earlier capture, and only once every call has succeeded.
[[nodiscard]] Captured capture_site(const CaptureOptions& options);

}  // namespace sjp
