#include "sim/lab/change/cases.hpp"

#include <algorithm>
#include <map>

#include "conf/settings_file.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/change/as_recorded.hpp"
#include "sim/lab/change/record_evidence.hpp"
#include "sim/lab/change/run_keys.hpp"
#include "sim/lab/change/what_ifs.hpp"

namespace sjp {
namespace {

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

/// `overrides` are the edits that slurm.conf's own reader applies.
void read_conf(const Inputs& inputs, const ConfChanges& changes, const Change& overrides,
               Scenario& scenario) {
  SlurmConfOptions options;
  bool changes_nodes = false;
  for (const Edit& edit : overrides.edits) {
    changes_nodes |= edit.of == EditOf::node || edit.of == EditOf::added_line;
    edit.of == EditOf::added_line ? options.added_lines.push_back(edit.value_text())
                                  : options.overrides.push_back(edit.text());
  }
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
}

/// The edits of QOS and accounts in `all`.
void set_limits(const Change& all, Case& run) {
  bool sets_a_limit = false;
  for (const Edit& edit : all.edits) {
    if (edit.of == EditOf::qos) sets_a_limit |= change_qos(edit, run);
    if (edit.of == EditOf::account) sets_a_limit |= change_account(edit, run);
  }
  SlurmConf& conf = run.scenario.conf;
  const auto is_on_enforcing = [](const Edit& edit) {
    return equal_ignoring_case(edit.key, "AccountingStorageEnforce");
  };
  if (sets_a_limit && !conf.cluster.enforces_limits &&
      std::ranges::none_of(all.edits, is_on_enforcing)) {
    conf.cluster.enforces_limits = true;
    conf.warnings.emplace_back(
        "a QOS's limit holds only under AccountingStorageEnforce=limits, so that is assumed too");
  }
}

void check_partition_names(const Scenario& scenario) {
  const auto check = [&](const char* key, const std::string& name) {
    if (!scenario.conf.cluster.find_partition(name))
      throw UsageError(key + (" names " + quoted_text(name)) + ", which slurm.conf lacks");
  };
  for (const std::string& name : scenario.own_partitions) check("own-partitions", name);
  for (const auto& [from, to] : scenario.also_in) {
    if (!from.empty()) check("also-in", from);
    check("also-in", to);
  }
}

}  // namespace

Case make_case(const Inputs& inputs, const Change& change) {
  Case run{.change = change,
           .workload = inputs.workload,
           .scenario = {.accounting = inputs.accounting,
                        .keeps_unexplained = inputs.keeps_unexplained,
                        .settings = inputs.settings}};
  Change all = inputs.change;
  all += change;
  Change overrides;
  ConfChanges conf;
  Names reservations;
  for (const Edit& edit : all.edits) {
    switch (edit.of) {
      case EditOf::slurm_conf:
      case EditOf::scheduler:
      case EditOf::partition:
      case EditOf::node:
      case EditOf::added_line:
        overrides.edits.push_back(edit);
        break;
      case EditOf::reservation:
        reservations.push_back(edit.value_text());
        break;
      case EditOf::qos:
      case EditOf::account:
        break;
      case EditOf::sjp_toml:
        apply_setting(run.scenario.settings, edit.text());
        break;
      case EditOf::placement:
        run.scenario.placement = std::get<PlacementKind>(edit.value);
        break;
      case EditOf::backfill:
      case EditOf::users:
      case EditOf::run:
        apply_run_key(edit, run, conf);
    }
  }
  read_conf(inputs, conf, overrides, run.scenario);
  set_limits(all, run);
  if (run.workload.recorded && !run.scenario.replaces_machine) {
    reopen_partitions(overrides, run);
    resize_jobs(inputs.conf, overrides, run);
  }
  add_node_events(inputs.node_events, run.scenario);
  if (run.workload.recorded) date_reservations(*run.workload.recorded, run.scenario);
  for (const std::string& line : reservations) add_reservation(line, inputs, run);
  check_partition_names(run.scenario);
  run.label = change.empty() ? std::string(to_string(run.scenario.placement)) : change.words();
  return run;
}

}  // namespace sjp
