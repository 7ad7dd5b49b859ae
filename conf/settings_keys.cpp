#include "conf/settings_keys.hpp"
#include "model/placement/score/score.hpp"

namespace sjp {
namespace {

constexpr Bounds at_least_one = {.least = 1};
constexpr Bounds not_empty = at_least_one;
constexpr Bounds positive = {.least = 0.001};
constexpr Bounds share = {.most = 1};
/// Any shorter and the daemon would spin on the controller.
constexpr Bounds interval_s = {.least = 0.01, .most = day_s};

/// The names are in the order of the enumeration.
template <class Enum>
ChoiceField choice(Enum& field, Names names) {
  std::string chosen = names.at(static_cast<std::size_t>(field));
  return {std::move(names), std::move(chosen),
          [&field](std::size_t index) { field = static_cast<Enum>(index); }};
}

ChoiceField choice(std::string& field, const Names& names) {
  return {names, field, [&field, names](std::size_t index) { field = names.at(index); }};
}

}  // namespace

std::vector<SettingsKey> keys_of(Settings& settings) {
  auto& [general, cadence, topology, policy, pin, gather, recheck, starvation, limits] = settings;
  return {
      {"general.mode", choice(general.mode, {"observe", "advise", "enforce"})},
      {"general.state_dir", &general.state_dir, not_empty},
      {"general.disable_file", &general.disable_file},
      {"general.log_file", &general.log_file},
      {"general.text_log", &general.text_log},
      {"general.database", &general.database, not_empty},
      {"general.keep_days", &general.keep_days, {1, 36500}},
      {"general.max_updates_per_minute", &general.max_updates_per_minute, at_least_one},
      {"general.show_names", &general.show_names},
      {"cadence.node_poll_interval", &cadence.node_poll_interval_s, interval_s},
      {"cadence.score_interval", &cadence.score_interval_s, interval_s},
      {"cadence.queue_poll_interval", &cadence.queue_poll_interval_s, interval_s},
      {"cadence.act_interval", &cadence.act_interval_s, interval_s},
      {"cadence.policy_max_age", &cadence.policy_max_age_s, at_least_one},
      {"topology.batch_partitions", &topology.batch_partitions},
      {"topology.exclude_partitions", &topology.exclude_partitions},
      {"topology.exclude_interactive", &topology.exclude_interactive},
      {"topology.exclude_gpu_nodes", &topology.exclude_gpu_nodes},
      {"policy.score", choice(policy.score, score_names())},
      {"policy.demand", &policy.demand},
      {"policy.demand_median", &policy.demand_median, at_least_one},
      {"policy.tolerance", &policy.tolerance},
      {"policy.always_place", &policy.always_place},
      {"policy.gpus", &policy.gpus},
      {"policy.user_nodes", choice(policy.user_nodes, {"follow", "ignore"})},
      {"policy.user_partitions", choice(policy.user_partitions, {"follow", "ignore"})},
      {"policy.only_accounts", &policy.only_accounts},
      {"policy.buckets.mem_per_cpu", &policy.buckets.mem_per_cpu, at_least_one},
      {"policy.buckets.cpus", &policy.buckets.cpus, {1, 1e6}},
      {"policy.buckets.walltime_h", &policy.buckets.walltime_h, positive},
      {"pin.enabled", &pin.enabled},
      {"pin.min_gain", &pin.min_gain},
      {"pin.min_ratio_gain", &pin.min_ratio_gain},
      {"pin.release_after", &pin.release_after_s, at_least_one},
      {"pin.max_age", &pin.max_age_s, at_least_one},
      {"pin.time_aware", &pin.time_aware},
      {"pin.wait_for_room", &pin.wait_for_room},
      {"gather.enabled", &gather.enabled},
      {"gather.window_hours", &gather.window_hours, {0.01, 8760}},
      {"gather.max_jobs", &gather.max_jobs, {1, 100000}},
      {"recheck.interval", &recheck.interval_s},
      {"recheck.settle_max", &recheck.settle_max_s},
      {"starvation.enabled", &starvation.enabled},
      {"starvation.budget_hours.fat", &starvation.fat_hours},
      {"starvation.budget_hours.slim", &starvation.slim_hours},
      {"starvation.budget_hours.fat_ratio_threshold", &starvation.fat_ratio_threshold},
      {"limits.mode", choice(limits.mode, {"off", "flex", "global"})},
      {"limits.min_idle_share", &limits.min_idle_share, share},
      {"limits.count_pending", &limits.count_pending},
      {"limits.flex_qos_name", &limits.flex_qos_name, not_empty},
      {"limits.flex_revert_after", &limits.flex_revert_after_s, at_least_one},
      {"limits.flex_retry_after", &limits.flex_retry_after_s},
      {"limits.ceiling", &limits.ceiling, {1, 1000}},
      {"limits.hysteresis", &limits.hysteresis},
      {"limits.pulse_seconds", &limits.pulse_s, at_least_one},
      {"limits.cooldown_seconds", &limits.cooldown_s},
      {"limits.lower_below", &limits.lower_below, share},
  };
}

}  // namespace sjp
