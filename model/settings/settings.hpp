// `sjp.toml`, a struct to a section. Each setting is declared here alone, with its key, default,
// help and range. The parser, the example file, the manual and the man page follow from that.
#pragma once

#include <algorithm>

#include "model/settings/declaration.hpp"
#include "model/slurm/cluster.hpp"
#include "model/util/strings.hpp"

namespace sjp {

enum class Mode : std::uint8_t { observe, advise, enforce };
enum class UserChoice : std::uint8_t { follow, ignore };
enum class LimitsMode : std::uint8_t { off, flex, global };

struct DemandPoint {
  double mb_per_cpu = 0;
  double weight = 0;

  bool operator==(const DemandPoint&) const = default;
};

using DemandMix = std::vector<DemandPoint>;

/// Rule `alternatives`: a job that the site's rule puts in one of `from` may be given any of `to`.
struct Alternative {
  Names from;
  Names to;
  /// In MB.
  double min_mem_per_cpu = 0;
  std::optional<double> max_mem_per_cpu;
  Seconds max_time_s = unlimited;
  /// The share of the partition that must still be free once the job has started there.
  double keep_free = 0;

  bool operator==(const Alternative&) const = default;
};

using Alternatives = std::vector<Alternative>;

namespace declared {

/// It must ascend.
using Edges = std::vector<double>;
using Text = std::string;

inline constexpr Allowed at_least_one = {.least = 1};
inline constexpr Allowed not_empty = at_least_one;
inline constexpr Allowed up_to_one = {.most = 1};
/// Any shorter and the daemon would spin on the controller.
inline constexpr Allowed interval = {.least = 0.01, .most = day_s};
inline constexpr Allowed user_choices = {.names = "follow,ignore"};

template <template <class> class As>
struct General {
  As<Mode> mode =
      key("general.mode", Mode::observe,
          "`observe` changes nothing, and journals what it would have done. `advise` "
          "sets partitions at submission. `enforce` also pins, rechecks, widens and lends.",
          {.names = "observe,advise,enforce"});
  As<bool> mark_in_observe = key(
      "general.mark_in_observe", false,
      "In `observe` mode, let the hook note in each job's `AdminComment` whether its user named a "
      "partition. "
      "Without that, sjpd cannot tell a user's `-p` from your rule's choice, and has to guess.");
  As<bool> mark_in_words =
      key("general.mark_in_words", false,
          "End each job's mark with a sentence on where it went, why, and when it should start. "
          "Its owner reads that with `scontrol show job`, from any host.");
  As<Text> state_dir =
      key("general.state_dir", Text("/run/sjp"),
          "The folder of the hook's table, `table`, and of the control socket, `sjpd.sock`.",
          not_empty);
  As<Text> disable_file =
      key("general.disable_file", Text("/etc/sjp/disable"),
          "While this file exists nothing new is done, and earlier changes are still taken back.");
  As<Text> log_file = key("general.log_file", Text("/var/log/sjp/decisions.jsonl"),
                          "The log of decisions, as lines of JSON. `\"\"` turns it off.");
  As<Text> text_log = key("general.text_log", Text("/var/log/sjp/sjp.log"),
                          "The log of decisions, as sentences. `\"\"` turns it off.");
  As<Text> database =
      key("general.database", Text("/var/lib/sjp/sjp.db"), "The journal.", not_empty);
  As<std::int32_t> keep_days =
      key("general.keep_days", 90, "The days for which the journal keeps an entry.", {1, 36500});
  As<std::int32_t> max_updates_per_minute =
      key("general.max_updates_per_minute", 600,
          "The most changes that sjpd asks of slurmctld in a minute.", at_least_one);
  As<bool> show_names =
      key("general.show_names", false, "Whether the live view shows user and job names.");

  bool operator==(const General&) const = default;
};

template <template <class> class As>
struct Cadence {
  As<double> node_poll_interval_s = key(
      "cadence.node_poll_interval", 1,
      "Seconds between reads of the nodes. Like the three intervals below, it may have a fraction, "
      "and is at least 0.01.",
      interval);
  As<double> score_interval_s = key(
      "cadence.score_interval", 1,
      "If this is longer than `node_poll_interval`, the nodes are read only this often.", interval);
  As<double> queue_poll_interval_s =
      key("cadence.queue_poll_interval", 8, "Seconds between reads of the queue.", interval);
  As<double> act_interval_s = key("cadence.act_interval", 15,
                                  "Seconds between rounds of changes to waiting jobs.", interval);
  As<Seconds> policy_max_age_s =
      key("cadence.policy_max_age", 300,
          "The hook declines once the queue in its table is older than this many seconds (rule "
          "`stale-table`).",
          at_least_one);

  bool operator==(const Cadence&) const = default;
};

template <template <class> class As>
struct Topology {
  As<Names> batch_partitions = key(
      "topology.batch_partitions", Names{},
      "The partitions that sjp manages, less those that the keys below leave out. An empty list "
      "means all. Naming one also lets it be offered where its preemption, OverSubscribe or "
      "billing differs from the job's own (rule `never-rejected`).");
  As<Names> exclude_partitions =
      key("topology.exclude_partitions", Names{}, "Partitions to leave out.");
  As<bool> exclude_interactive =
      key("topology.exclude_interactive", true, "Leave out a partition named `interactive`.");
  As<bool> exclude_gpu_nodes = key(
      "topology.exclude_gpu_nodes", true,
      "Do not score nodes with GPUs, and leave out a partition of nothing else. It has no effect "
      "while `policy.gpus` is on.");

  As<Alternatives> alternatives =
      key("topology.alternatives", Alternatives{},
          "The partitions that a job may get besides the one that your rule chose. Each is a table "
          "with `from` and `to`, and any of "
          "`min_mem_per_cpu`, `max_mem_per_cpu`, `max_time` and `keep_free`. Once there is one, no "
          "other partition is offered (rule `alternatives`).");
  As<bool> only_alternatives = key("topology.only_alternatives", false,
                                   "Offer no other partition even while `alternatives` is empty, "
                                   "so that sjp chooses only nodes.");

  bool operator==(const Topology&) const = default;
};

template <template <class> class As>
struct Buckets {
  As<Edges> mem_per_cpu =
      key("policy.buckets.mem_per_cpu", Edges{1024, 2048, 4096, 6144, 8192, 12288, 24576},
          "The edges between classes of job, in MB per CPU (rule `buckets`). Each list of edges "
          "ascends, and has up to 64.",
          at_least_one);
  As<Edges> cpus =
      key("policy.buckets.cpus", Edges{1, 4, 8, 16, 32, 64, 128}, "The edges in CPUs.", {1, 1e6});
  As<Edges> walltime_h =
      key("policy.buckets.walltime_h", Edges{1, 6, 24, 72},
          "The edges in hours of time limit. They do not change the loss.", {.least = 0.001});

  bool operator==(const Buckets&) const = default;
};

template <template <class> class As>
struct Policy {
  /// One of `score_names()`.
  As<Text> score =
      key("policy.score", Text("sparing"),
          "The rule that scores a node for a job. \"Scores\" in placement.md describes each.");
  As<DemandMix> demand = key(
      "policy.demand",
      DemandMix{
          {800, 0.10}, {1280, 0.15}, {4267, 0.25}, {7680, 0.25}, {14178, 0.15}, {30720, 0.10}},
      "The mix of jobs to keep room for, as up to 64 pairs of MB per CPU and weight. The weights "
      "should add up to 1 (rule `usable-space`). `sjpctl fit --since 30d` prints this and "
      "`demand_median` for your own jobs.");
  As<double> demand_median =
      key("policy.demand_median", 4267,
          "The MB per CPU of a typical job. A free CPU with less free memory counts as stranded.",
          at_least_one);
  As<double> tolerance = key(
      "policy.tolerance", 0.25,
      "Also offer partitions whose loss is within this much, for each of the job's CPUs, of the "
      "least (rule `buckets`).");
  As<bool> always_place =
      key("policy.always_place", false,
          "Place a job even when no node has room, by its shape alone (rule `no-room`).");
  As<bool> gpus =
      key("policy.gpus", false, "Treat GPUs as a third resource, and place single-node GPU jobs.");
  As<bool> gres = key("policy.gres", false,
                      "Place jobs that ask for other generic resources and, with `gpus` on, for "
                      "GPUs of a type (rule `declines`).");
  As<bool> features = key("policy.features", false,
                          "Place jobs with `--constraint` or `--prefer` (rule `features`).");
  As<bool> layouts = key("policy.layouts", false,
                         "Give partitions to jobs with `--hint`, or a layout of sockets, cores or "
                         "threads (rule `partitions-only`).");
  As<bool> multi_node =
      key("policy.multi_node", false,
          "Give partitions to jobs that may have several nodes (rule `partitions-only`).");
  As<UserChoice> user_nodes = key(
      "policy.user_nodes", UserChoice::follow,
      "Whether to `follow` or `ignore` a user's `--nodelist` and `--exclude` (rule `user-nodes`).",
      user_choices);
  As<UserChoice> user_partitions = key(
      "policy.user_partitions", UserChoice::follow,
      "Whether to `follow` or `ignore` a user's `-p`, where it names only managed partitions (rule "
      "`user-partitions`).",
      user_choices);
  As<Names> only_accounts =
      key("policy.only_accounts", Names{},
          "Place only these accounts' jobs, for a staged rollout. An empty list means all.");
  Buckets<As> buckets;

  [[nodiscard]] bool takes_account(std::string_view account) const {
    const auto is_it = [&](const std::string& name) { return equal_ignoring_case(name, account); };
    return only_accounts.empty() || std::ranges::any_of(only_accounts, is_it);
  }

  bool operator==(const Policy&) const = default;
};

template <template <class> class As>
struct Pin {
  As<bool> enabled =
      key("pin.enabled", true, "Choose the node too, where that matters (rule `may-pin`).");
  As<double> min_gain = key("pin.min_gain", 1,
                            "Nodes within this many CPUs of the least loss count as equal, and a "
                            "lesser gain is not worth a pin (rule `best-node`).");
  As<double> min_ratio_gain =
      key("pin.min_ratio_gain", 0.1,
          "The least gain in matching MB per CPU that is worth a pin (rule `best-node`).");
  As<Seconds> release_after_s = key(
      "pin.release_after", 60,
      "Seconds after which the pin of a job that has not started is removed (rule `pin-expiry`).",
      at_least_one);
  As<Seconds> max_age_s =
      key("pin.max_age", 10,
          "The hook declines once the nodes in its table are older than this many seconds (rule "
          "`stale-table`).",
          at_least_one);
  As<bool> time_aware = key("pin.time_aware", false,
                            "Draw long jobs to nodes that stay busy for long (rule `time-aware`).");
  As<bool> wait_for_room =
      key("pin.wait_for_room", false,
          "Pin a job without room to the node that will have it soonest. It implies "
          "`policy.always_place` (rule `wait-pins`).");

  bool operator==(const Pin&) const = default;
};

template <template <class> class As>
struct Recheck {
  As<Seconds> interval_s =
      key("recheck.interval", 60,
          "Seconds between fresh decisions for waiting jobs. 0 turns them off (rule `recheck`).");
  As<Seconds> settle_max_s = key(
      "recheck.settle_max", 120,
      "The most seconds for which a changed job is left alone, until Slurm has looked at it again "
      "(rule `settling`).");

  bool operator==(const Recheck&) const = default;
};

template <template <class> class As>
struct Starvation {
  As<bool> enabled =
      key("starvation.enabled", true,
          "Give a job that has waited past its budget every partition that could hold it (rule "
          "`starvation`).");
  As<double> fat_hours =
      key("starvation.budget_hours.fat", 1, "The budget of a job at or above the threshold.");
  As<double> slim_hours =
      key("starvation.budget_hours.slim", 4, "The budget of a job below the threshold.");
  As<double> fat_ratio_threshold =
      key("starvation.budget_hours.fat_ratio_threshold", 6000, "The threshold, in MB per CPU.");

  bool operator==(const Starvation&) const = default;
};

template <template <class> class As>
struct Limits {
  As<LimitsMode> mode = key(
      "limits.mode", LimitsMode::off,
      "Help for a job that only a cap holds back while the cluster idles. `flex` lends it idle "
      "room (see lending.md). `global` is the pulse, which raises its QOS's CPU caps for a while.",
      {.names = "off,flex,global"});
  As<Names> lend_from = key("limits.lend_from", Names{},
                            "The QOS whose jobs may borrow. An empty list means all for which a "
                            "loan can keep the terms.");
  As<bool> recall = key("limits.recall", false,
                        "Let a job under its caps preempt loans, which are then requeued and lose "
                        "their work. It needs "
                        "`PreemptType=preempt/qos`, and `sjpctl loans setup` once more.");
  As<double> min_idle_share = key("limits.min_idle_share", 0.25,
                                  "Help only while at least this share is idle: under `flex` of "
                                  "the job's partition, and under `global` of the managed CPUs.",
                                  up_to_one);
  As<bool> count_pending = key("limits.count_pending", false,
                               "Under `global`, do not count as idle the CPUs that are asked for "
                               "by jobs that wait for room. `flex` never does.");
  As<double> headroom =
      key("limits.headroom", 0.1,
          "The least share of a partition that must still be idle after a loan.", up_to_one);
  As<double> max_loan_hours =
      key("limits.max_loan_hours", 336,
          "A job with a longer time limit, or with none, gets no loan.", {0.01, 8760});
  As<Text> flex_qos_name = key(
      "limits.flex_qos_name", Text("flex"),
      "How the names of the QOS for loans begin. That for the jobs of `normal` is `flex-normal`.",
      not_empty);
  As<Seconds> flex_revert_after_s =
      key("limits.flex_revert_after", 60,
          "Move a job back if it is still pending after this many seconds.", at_least_one);
  As<Seconds> flex_retry_after_s = key(
      "limits.flex_retry_after", 60, "Seconds for which a job that was moved back is left alone.");
  As<double> ceiling = key("limits.ceiling", 2, "What a pulse multiplies the caps by.", {1, 1000});
  As<std::int32_t> hysteresis =
      key("limits.hysteresis", 5, "How many rounds in a row must call for a pulse.");
  As<Seconds> pulse_s = key("limits.pulse_seconds", 60, "The length of a pulse.", at_least_one);
  As<Seconds> cooldown_s = key("limits.cooldown_seconds", 300, "The rest after a pulse.");
  As<double> lower_below =
      key("limits.lower_below", 0.10, "End a pulse early once the idle share falls below this.",
          up_to_one);

  bool operator==(const Limits&) const = default;
};

}  // namespace declared

using GeneralSettings = declared::General<declared::Value>;
using CadenceSettings = declared::Cadence<declared::Value>;
using TopologySettings = declared::Topology<declared::Value>;
using BucketSettings = declared::Buckets<declared::Value>;
using PolicySettings = declared::Policy<declared::Value>;
using PinSettings = declared::Pin<declared::Value>;
using RecheckSettings = declared::Recheck<declared::Value>;
using StarvationSettings = declared::Starvation<declared::Value>;
using LimitsSettings = declared::Limits<declared::Value>;

struct Settings {
  GeneralSettings general;
  CadenceSettings cadence;
  TopologySettings topology;
  PolicySettings policy;
  PinSettings pin;
  RecheckSettings recheck;
  StarvationSettings starvation;
  LimitsSettings limits;

  bool operator==(const Settings&) const = default;

  /// Whether a job gets only partitions that are declared (rule `alternatives`).
  [[nodiscard]] bool keeps_to_alternatives() const {
    return topology.only_alternatives || !topology.alternatives.empty();
  }
};

/// What `sjp.recommended.toml`, `sjpctl init` and the advice to pack start from: every kind of job
/// is placed, and told where it went.
[[nodiscard]] Settings recommended(Settings settings = {});

[[nodiscard]] std::string_view to_string(Mode mode);
[[nodiscard]] std::optional<Mode> parse_mode(std::string_view text);

}  // namespace sjp
