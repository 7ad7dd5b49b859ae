#include "sim/lab/change/steps.hpp"

#include <fmt/core.h>

#include "io/slurm_conf/keys.hpp"
#include "model/lending/flex_setup.hpp"
#include "model/room/table.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

bool is_scheduler_parameter(const std::string& assignment) {
  return slurm_conf::bearing_of(slurm_conf::Scope::scheduler, key_of(assignment)) !=
         slurm_conf::Bearing::unknown;
}

/// The site's own line, with these put in.
std::string scheduler_line(const SlurmConfText& conf, const Names& assignments) {
  Names parameters;
  for (const SlurmConfText::Line& line : conf.lines) {
    if (slurm_conf::first_key(line.text) == "schedulerparameters")
      parameters = slurm_conf::split_pairs(line, true).front().list();
  }
  for (const std::string& assignment : assignments) {
    const std::string_view key = key_of(assignment);
    std::erase_if(parameters,
                  [&](const std::string& old) { return equal_ignoring_case(key_of(old), key); });
    parameters.emplace_back(value_of(assignment) == "yes" ? key : assignment);
  }
  return "SchedulerParameters=" + join(parameters);
}

/// `node.n[1-4].Weight=10` as `NodeName=n[1-4] ... Weight=10`.
std::string machine_line(const std::string& assignment) {
  const std::string_view key = key_of(assignment);
  const std::size_t first = key.find('.') + 1;
  const std::size_t last = key.rfind('.');
  return fmt::format("{}  # in slurm.conf, on the line of {}={}", assignment.substr(last + 1),
                     key.starts_with("node.") ? "NodeName" : "PartitionName",
                     key.substr(first, last - first));
}

void add_listing(const Scenario& scenario, Names& steps) {
  const Cluster& cluster = scenario.conf.cluster;
  const std::shared_ptr<const Site> site = make_site(scenario.settings, cluster, {});
  Names open;
  for (PartitionIndex at = 0; at < cluster.partitions.size(); ++at) {
    if (scenario.is_open(*site, at)) open.push_back(cluster.partitions[at].name);
  }
  steps.push_back(fmt::format(
      R"(job_desc.partition = job_desc.partition or "{}"  -- in job_submit.lua)", join(open)));
  if (cluster.enforce_part_limits == EnforcePartLimits::all)
    steps.emplace_back("EnforcePartLimits=ANY  # in slurm.conf");
}

void add_sjp(const Scenario& scenario, const Names& settings, Names& steps) {
  steps.emplace_back("# Install sjp as docs/rollout.md says, with these in sjp.toml:");
  for (const std::string& assignment : settings) {
    const bool is_word = key_of(assignment) == "limits.mode";
    steps.push_back(fmt::format("{0} = {1}{2}{1}", key_of(assignment), is_word ? "\"" : "",
                                value_of(assignment)));
  }
  const LimitsSettings& limits = scenario.settings.limits;
  if (limits.mode == LimitsMode::flex &&
      scenario.accounting.find_qos(limits.flex_qos_name) == nullptr) {
    steps.emplace_back(
        "# Make the QOS for the loans, and keep users from asking for it (\"Limits\" in "
        "docs/placement.md):");
    std::ranges::move(flex_qos_commands(scenario.accounting, limits.flex_qos_name),
                      std::back_inserter(steps));
  }
}

}  // namespace

Names flags_for(const Names& assignments) {
  Names flags;
  for (const std::string& assignment : assignments) {
    const std::string key(key_of(assignment));
    const bool has_own_flag =
        contains({"placement", "time-limits", "memory", "only-users", "add"}, key);
    flags.push_back(has_own_flag ? "--" + key : "--set");
    flags.emplace_back(has_own_flag ? value_of(assignment) : assignment);
  }
  return flags;
}

Names steps_for(const Inputs& inputs, const Names& assignments) {
  const Scenario scenario = make_case(inputs, assignments).scenario;
  Names steps;
  Names parameters;
  Names settings;
  for (const std::string& assignment : assignments) {
    const std::string_view key = key_of(assignment);
    if (is_of_sjp_toml(assignment)) {
      settings.push_back(assignment);
    } else if (is_machine_assignment(assignment)) {
      steps.push_back(machine_line(assignment));
    } else if (is_scheduler_parameter(assignment)) {
      parameters.push_back(assignment);
    } else if (key == "backfill") {
      steps.emplace_back("SchedulerType=sched/backfill  # in slurm.conf; then restart slurmctld");
    } else if (key == "add") {
      const std::string_view line = value_of(assignment);
      steps.push_back(
          fmt::format("{}  # in slurm.conf", line.substr(0, line.find(" Partitions="))));
    } else if (!contains({"placement", "time-limits", "memory", "only-users"}, key)) {
      steps.push_back(assignment + "  # in slurm.conf");
    }
  }
  if (!parameters.empty())
    steps.push_back(scheduler_line(inputs.conf, parameters) + "  # in slurm.conf");
  if (contains(assignments, "placement=open")) add_listing(scenario, steps);
  if (contains(assignments, "placement=sjp")) add_sjp(scenario, settings, steps);
  return steps;
}

}  // namespace sjp
