// Everything that decides the outcome of one simulated run.
#pragma once

#include "model/settings/settings.hpp"
#include "model/slurm/scheduler_config.hpp"
#include "model/slurm/snapshot.hpp"
#include "model/study/trace.hpp"
#include "sim/engine/scheduler_kind.hpp"

namespace sjp {

/// How a job of a trace gets its partitions. `packer` is spelt `sjp`.
enum class PlacementKind : std::uint8_t { recorded, static_rule, open, packer, pooled };

[[nodiscard]] std::string_view to_string(SchedulerKind kind);
[[nodiscard]] std::string_view to_string(PlacementKind kind);
[[nodiscard]] std::optional<SchedulerKind> parse_scheduler(std::string_view text);
[[nodiscard]] std::optional<PlacementKind> parse_placement(std::string_view text);

/// A node that was down or drained for a time.
struct Outage {
  NodeIndex node = 0;
  Period period;
};

/// A job that lists the one partition lists the other too, unless it is for a reservation.
struct AlsoIn {
  /// Empty for every job.
  std::string from;
  std::string to;

  bool operator==(const AlsoIn&) const = default;
};

struct Site;

struct Scenario {
  /// Shared, since the runs of an experiment mostly replay one trace.
  std::shared_ptr<const Trace> trace;
  /// `conf.scheduler.backfill` and `conf.priority.multifactor` hold for both schedulers.
  SlurmConf conf;
  /// Users and accounts that it lacks are added, with one share each.
  Accounting accounting;
  /// Several may have one name, if they follow each other.
  Reservations reservations;
  /// By name: from when it kept jobs off its nodes. One that is not here always has.
  std::map<std::string, Time> reservations_made_at;
  std::vector<Outage> outages;
  /// The partitions that slurm.conf shows as down, though jobs started there, with the last such
  /// start. `conf` has them up.
  std::map<PartitionIndex, Time> down_since;
  /// A job is held for as long as its recorded waiting is unexplained.
  bool keeps_unexplained = false;
  /// Partitions that users name themselves, beyond those that are known by their purpose.
  Names own_partitions;
  /// Partitions that jobs list besides their own, if they could take them.
  std::vector<AlsoIn> also_in;
  /// The machine is made up, so the trace's partitions are not expected on it.
  bool replaces_machine = false;
  Settings settings;

  SchedulerKind scheduler = SchedulerKind::slurm;
  PlacementKind placement = PlacementKind::recorded;
  /// The site's rule, for jobs that the packer declines: `recorded`, `static_rule` or `open`.
  PlacementKind fallback = PlacementKind::recorded;

  /// False runs every pass and every poll, even those that can change nothing. The schedule is
  /// the same, which tests check.
  bool skips_idle = true;

  /// Jobs get there without naming it, and may be sent elsewhere.
  [[nodiscard]] bool is_open(const Site& site, PartitionIndex partition) const;
};

}  // namespace sjp
