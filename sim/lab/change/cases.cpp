#include "sim/lab/change/cases.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "io/slurm_conf/qos_keys.hpp"
#include "conf/settings_file.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/change/run_keys.hpp"
#include "sim/lab/experiments/site_checks.hpp"
#include "sim/lab/change/what_ifs.hpp"

namespace sjp {
namespace {

constexpr std::size_t most_cases = 10'000;

std::string label_of(const Names& assignments, const Scenario& scenario) {
  Names parts;
  for (const std::string& assignment : assignments) {
    const std::string value(value_of(assignment));
    const std::string_view key = key_of(assignment);
    parts.push_back(key == "placement"  ? value
                    : key == "backfill" ? "backfill " + value
                                        : assignment);
  }
  return parts.empty() ? std::string(to_string(scenario.placement)) : join(parts, " ");
}

Names split_outside_brackets(std::string_view text) {
  Names values = {""};
  int depth = 0;
  for (const char letter : text) {
    if (letter == '[') ++depth;
    if (letter == ']') --depth;
    if (letter == ',' && depth == 0) {
      values.emplace_back();
    } else {
      values.back() += letter;
    }
  }
  return values;
}

/// `static` and `open` read which partitions are managed, and where slim ends.
bool only_packer_reads(std::string_view assignment) {
  return is_of_sjp_toml(assignment) && !assignment.starts_with("topology.") &&
         !key_of(assignment).ends_with("fat_ratio_threshold");
}

bool packs(const Case& run) { return run.scenario.placement == PlacementKind::packer; }

std::vector<Names> combinations(const std::vector<Axis>& axes) {
  std::vector<Names> lists = {{}};
  for (const Axis& axis : axes) {
    if (std::ranges::count(axes, axis.key, &Axis::key) > 1) {
      throw UsageError(axis.key + " is varied twice");
    }
    if (lists.size() * axis.values.size() > most_cases) {
      throw UsageError("an experiment may have at most " + counted(most_cases, "run"));
    }
    std::vector<Names> longer;
    for (const Names& list : lists) {
      for (const std::string& value : axis.values) {
        longer.emplace_back(list).push_back(axis.key + "=" + value);
      }
    }
    lists = std::move(longer);
  }
  return lists;
}

void add_node_events(const std::vector<NodeEvent>& events, Scenario& scenario) {
  if (events.empty()) return;
  const std::vector<Node>& nodes = scenario.conf.cluster.nodes;
  std::map<std::string_view, NodeIndex> by_name;
  for (NodeIndex node = 0; node < nodes.size() && !scenario.replaces_machine; ++node)
    by_name[nodes[node].name] = node;
  std::int64_t left_out = 0;
  for (const NodeEvent& event : events) {
    Reservation reservation = {event.reservation, event.period.since, event.period.until};
    std::int64_t all_cpus = 0;
    for (const std::string& name : event.nodes) {
      const auto found = by_name.find(name);
      if (found == by_name.end()) continue;
      reservation.parts.push_back({found->second, nodes[found->second].capacity.cpus});
      all_cpus += reservation.parts.back().cpus;
      if (event.reservation.empty()) scenario.outages.push_back({found->second, event.period});
    }
    left_out += reservation.parts.empty() ? 1 : 0;
    if (event.reservation.empty() || reservation.parts.empty()) continue;
    // Accounting has only the sum of a reservation's cores.
    for (Reservation::Part& part : reservation.parts) {
      if (event.cpus > 0 && event.cpus < all_cpus)
        part.cpus =
            static_cast<std::int32_t>(divided_up(std::int64_t{part.cpus} * event.cpus, all_cpus));
    }
    scenario.reservations.push_back(std::move(reservation));
  }
  if (left_out > 0) {
    scenario.conf.warnings.push_back(
        "reservations or outages of nodes that this machine lacks are left out: " +
        grouped(left_out));
  }
}

void read_conf(const Inputs& inputs, const ConfChanges& changes, SlurmConfOptions options,
               bool sets_a_limit, Scenario& scenario) {
  options.added_lines = changes.added_lines;
  const bool changes_nodes = !options.added_lines.empty() ||
                             std::ranges::any_of(options.overrides, [](const std::string& one) {
                               return lower_case(one).starts_with("node.");
                             });
  if (changes_nodes && changes.replaces_machine()) {
    throw UsageError(
        "the machine is made up of like nodes, so none can be added or changed: use --nodes, or "
        "give a slurm.conf without --nodes, --cpus, --gpus and --mem");
  }
  // A file of policy alone will do when the flags say all about the machine.
  options.policy_only = changes.nodes && changes.cpus;
  SlurmConf& conf = scenario.conf = interpret_slurm_conf(inputs.conf, options);
  changes.apply_to(conf);
  scenario.replaces_machine = inputs.is_made_up || changes.replaces_machine();
  const auto is_on_enforcing = [](const std::string& one) {
    return equal_ignoring_case(key_of(one), "AccountingStorageEnforce");
  };
  if (sets_a_limit && !conf.cluster.enforces_limits &&
      std::ranges::none_of(options.overrides, is_on_enforcing)) {
    conf.cluster.enforces_limits = true;
    conf.warnings.emplace_back(
        "a QOS's limit holds only under AccountingStorageEnforce=limits, so that is assumed too");
  }
}

/// Why the assignment cannot matter to the run, or nothing.
std::string_view why_idle(std::string_view assignment, const Case& run) {
  const std::string key = lower_case(key_of(assignment));
  const Scenario& scenario = run.scenario;
  if ((only_packer_reads(assignment) || key == "fallback") && !packs(run)) {
    return "without --placement sjp";
  }
  if (key == "only-users" && !run.workload.limit_factor && !run.workload.memory_factor)
    return "without --time-limits or --memory";
  if (key.starts_with("priorityweight") && !scenario.conf.priority.multifactor) {
    return "without --priority multifactor";
  }
  if (key.starts_with("priorityweight")) return why_weight_is_idle(key, run);
  if (key.starts_with("bf_") &&
      (scenario.scheduler != SchedulerKind::slurm || !scenario.conf.scheduler.backfill)) {
    return "without --scheduler slurm and backfill";
  }
  return {};
}

}  // namespace

std::string_view key_of(std::string_view assignment) {
  return trim(assignment.substr(0, assignment.find('=')));
}

std::string_view value_of(std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  return equals == std::string_view::npos ? "" : trim(assignment.substr(equals + 1));
}

bool is_of_sjp_toml(std::string_view assignment) {
  return is_settings_assignment(assignment) && !is_machine_assignment(assignment) &&
         !is_qos_assignment(assignment);
}

Case make_case(const Inputs& inputs, const Names& assignments) {
  Case run{.assignments = assignments,
           .workload = inputs.workload,
           .scenario = {.accounting = inputs.accounting, .settings = inputs.settings}};
  SlurmConfOptions options;
  ConfChanges changes;
  bool sets_a_limit = false;
  for (const Names* list : {&inputs.assignments, &assignments}) {
    for (const std::string& assignment : *list) {
      if (is_of_sjp_toml(assignment)) {
        apply_setting(run.scenario.settings, assignment);
      } else if (is_qos_assignment(assignment)) {
        sets_a_limit |= change_qos(assignment, run);
      } else if (!apply_run_key(assignment, run, changes)) {
        options.overrides.push_back(assignment);
      }
    }
  }
  read_conf(inputs, changes, std::move(options), sets_a_limit, run.scenario);
  add_node_events(inputs.node_events, run.scenario);
  for (const std::string& line : changes.added_reservations) add_reservation(line, inputs, run);
  for (const auto& [key, names] : {std::pair("own-partitions", &run.scenario.own_partitions),
                                   std::pair("also-in", &run.scenario.also_in)}) {
    for (const std::string& name : *names) {
      if (!run.scenario.conf.cluster.find_partition(name))
        throw UsageError(key + (" names " + quoted_text(name)) + ", which slurm.conf lacks");
    }
  }
  run.label = label_of(assignments, run.scenario);
  return run;
}

Axis parse_sweep(std::string_view text) {
  static constexpr std::array weights = {"Age", "Fairshare", "JobSize", "Partition", "QOS"};
  Axis axis{.key = std::string(key_of(text)), .values = split_outside_brackets(value_of(text))};
  for (const std::string weight : weights) {
    if (!equal_ignoring_case(axis.key, weight)) continue;
    if (axis.key == text) axis.values = {"0", "1000", "10000", "100000"};
    axis.key = "PriorityWeight" + weight;
  }
  if (axis.key.empty() || contains(axis.values, "")) {
    throw UsageError(
        "--sweep takes age, fairshare, jobsize, partition, qos or KEY=V1,V2,..., not " +
        quoted_text(text));
  }
  return axis;
}

std::vector<Case> make_cases(const Inputs& inputs, const std::vector<Axis>& axes) {
  std::vector<Case> all;
  for (const Names& assignments : combinations(axes)) all.push_back(make_case(inputs, assignments));
  if (std::ranges::none_of(all, packs)) return all;

  std::vector<Case> cases;
  for (Case& run : all) {
    if (!packs(run) && std::erase_if(run.assignments, only_packer_reads) > 0) {
      if (std::ranges::count(cases, run.assignments, &Case::assignments) > 0) continue;
      run.label = label_of(run.assignments, run.scenario);
    }
    cases.push_back(std::move(run));
  }
  return cases;
}

Names idle_assignments(const Inputs& inputs, const std::vector<Case>& cases) {
  Names lines;
  for (const Names* list : {&inputs.assignments, &cases.back().assignments}) {
    for (const std::string& assignment : *list) {
      const auto idle = [&](const Case& run) { return !why_idle(assignment, run).empty(); };
      if (!std::ranges::all_of(cases, idle)) continue;
      lines.push_back(std::string(key_of(assignment)) + " has no effect " +
                      std::string(why_idle(assignment, cases.front())));
    }
  }
  return lines;
}

}  // namespace sjp
