// Writing all that `sjpsim --site` needs, from a live cluster.
#pragma once

#include <optional>
#include "io/traces/slurm_commands.hpp"

namespace sjp {

/// What stands in for the settings of an sjpd that is seen only by its loans.
inline constexpr std::string_view assumed_lending =
    R"(# This site has QOS for loans, so sjp is taken to lend, with its defaults. Put the site's
# sjp.toml in place of this file, or delete the file if sjp does not run there.
general.mode = "enforce"
limits.mode = "flex"
pin.enabled = false
topology.only_alternatives = true
)";

struct CaptureOptions {
  std::string folder;
  Period period;
  bool anonymize = false;
  OnWindow on_window;
  /// The settings of an sjpd that runs here, as TOML.
  std::string sjp_settings;
  /// Only what holds now: no jobs, reservations or outages. That needs no slurmdbd.
  bool policy_only = false;
};

struct Captured {
  std::int64_t nodes = 0;
  std::int64_t partitions = 0;
  std::int64_t job_rows = 0;
  /// Submitted before the period, and kept for a warm start.
  std::int64_t earlier_rows = 0;
  /// What slurmdbd's `PrivateData` kept from this user, a line each.
  Names gaps;
  Names warnings;
};

/// Writes slurm.conf, trace.sacct, assoc.txt, qos.txt, reservations.txt, events.txt and, under a
/// tree, topology.conf; also installed.toml, if there are settings. A table that this user may not
/// see is left out, and partial.txt lists the gaps. It replaces only an earlier capture, and only
/// once every other call has succeeded.
[[nodiscard]] Captured capture_site(const CaptureOptions& options);

struct BriefCapture {
  /// By the names of a capture's files. `nodes` and `PrivateData` have what scontrol shows of those
  /// now.
  std::map<std::string, std::string> files;
  Names gaps;
};

/// In memory, and with only the jobs that ran or waited in the period.
[[nodiscard]] BriefCapture capture_briefly(Period period, const OnWindow& on_window);

/// When the period begins, if a capture wrote that slurm.conf. Its stamps are then in UTC.
[[nodiscard]] std::optional<Time> captured_since(const std::string& slurm_conf);

/// The gaps of the capture in that folder. Empty if it is whole, or no capture.
[[nodiscard]] Names captured_gaps(const std::string& folder);

[[nodiscard]] std::string partial_capture_text(const Names& gaps);

}  // namespace sjp
