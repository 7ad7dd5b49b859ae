// `sjp.toml`, a struct to a section, with the defaults.
#pragma once

#include "model/slurm/cluster.hpp"

namespace sjp {

enum class Mode : std::uint8_t { observe, advise, enforce };
enum class UserChoice : std::uint8_t { follow, ignore };
enum class LimitsMode : std::uint8_t { off, flex, global };

struct GeneralSettings {
  Mode mode = Mode::observe;
  std::string state_dir = "/run/sjp";
  std::string disable_file = "/etc/sjp/disable";
  std::string log_file = "/var/log/sjp/decisions.jsonl";
  std::string text_log = "/var/log/sjp/sjp.log";
  std::string database = "/var/lib/sjp/sjp.db";
  std::int32_t keep_days = 90;
  std::int32_t max_updates_per_minute = 600;
  /// Whether the live view shows user and job names.
  bool show_names = false;

  bool operator==(const GeneralSettings&) const = default;
};

struct CadenceSettings {
  double node_poll_interval_s = 1;
  double score_interval_s = 1;
  double queue_poll_interval_s = 8;
  double act_interval_s = 15;
  Seconds policy_max_age_s = 300;

  bool operator==(const CadenceSettings&) const = default;
};

struct TopologySettings {
  Names batch_partitions;
  Names exclude_partitions;
  bool exclude_interactive = true;
  bool exclude_gpu_nodes = true;

  bool operator==(const TopologySettings&) const = default;
};

struct DemandPoint {
  double mb_per_cpu = 0;
  double weight = 0;

  bool operator==(const DemandPoint&) const = default;
};

using Demand = std::vector<DemandPoint>;

struct BucketSettings {
  std::vector<double> mem_per_cpu = {1024, 2048, 4096, 6144, 8192, 12288, 24576};
  std::vector<double> cpus = {1, 4, 8, 16, 32, 64, 128};
  std::vector<double> walltime_h = {1, 6, 24, 72};

  bool operator==(const BucketSettings&) const = default;
};

struct PolicySettings {
  /// One of `score_names()`.
  std::string score = "phi";
  Demand demand = {{800, 0.10},  {1280, 0.15},  {4267, 0.25},
                   {7680, 0.25}, {14178, 0.15}, {30720, 0.10}};
  double demand_median = 4267;
  double tolerance = 0.25;
  bool always_place = false;
  /// GPUs as a third resource.
  bool gpus = false;
  UserChoice user_nodes = UserChoice::follow;
  UserChoice user_partitions = UserChoice::follow;
  Names only_accounts;
  BucketSettings buckets;

  bool operator==(const PolicySettings&) const = default;
};

struct PinSettings {
  bool enabled = true;
  double min_gain = 1.0;
  double min_ratio_gain = 0.1;
  Seconds release_after_s = 60;
  Seconds max_age_s = 10;
  bool time_aware = false;
  bool wait_for_room = false;

  bool operator==(const PinSettings&) const = default;
};

struct GatherSettings {
  bool enabled = false;
  double window_hours = 24;
  std::int32_t max_jobs = 1000;

  bool operator==(const GatherSettings&) const = default;
};

struct RecheckSettings {
  Seconds interval_s = 60;
  Seconds settle_max_s = 120;

  bool operator==(const RecheckSettings&) const = default;
};

struct StarvationSettings {
  bool enabled = true;
  double fat_hours = 1;
  double slim_hours = 4;
  double fat_ratio_threshold = 6000;

  bool operator==(const StarvationSettings&) const = default;
};

struct LimitsSettings {
  LimitsMode mode = LimitsMode::off;
  double min_idle_share = 0.25;
  bool count_pending = false;
  std::string flex_qos_name = "flex";
  Seconds flex_revert_after_s = 60;
  Seconds flex_retry_after_s = 60;
  double ceiling = 2.0;
  std::int32_t hysteresis = 5;
  Seconds pulse_s = 60;
  Seconds cooldown_s = 300;
  double lower_below = 0.10;

  bool operator==(const LimitsSettings&) const = default;
};

struct Settings {
  GeneralSettings general;
  CadenceSettings cadence;
  TopologySettings topology;
  PolicySettings policy;
  PinSettings pin;
  GatherSettings gather;
  RecheckSettings recheck;
  StarvationSettings starvation;
  LimitsSettings limits;

  bool operator==(const Settings&) const = default;

  /// Whether a decision turns on when the running jobs reach their limits.
  [[nodiscard]] bool looks_ahead() const { return pin.wait_for_room || gather.enabled; }
};

[[nodiscard]] std::string_view to_string(Mode mode);
[[nodiscard]] std::optional<Mode> parse_mode(std::string_view text);

}  // namespace sjp
