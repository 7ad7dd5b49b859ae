#include "sim/lab/change/steps.hpp"

#include <fmt/core.h>

#include <map>

#include "conf/settings_file.hpp"
#include "conf/settings_keys.hpp"
#include "io/slurm_conf/keys.hpp"
#include "model/room/table.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// One that is only on or off has no value in `SchedulerParameters`.
std::string parameter_text(const Edit& edit) {
  return contains({"yes", "no"}, edit.value_text()) ? edit.key : edit.text();
}

/// As sjp's own reader takes it, so that a word gets its quotes.
std::string toml_value(const Edit& edit) {
  Settings settings;
  apply_setting(settings, edit.text());
  const std::vector<SettingsKey> keys = keys_of(settings);
  return std::ranges::find(keys, edit.key, &SettingsKey::name)->value_text();
}

/// The site's own line, with these put in.
std::string scheduler_line(const SlurmConfText& conf, const Change& change) {
  Names parameters;
  for (const SlurmConfText::Line& line : conf.lines) {
    if (slurm_conf::first_key(line.text) == "schedulerparameters")
      parameters = slurm_conf::split_pairs(line, true).front().list();
  }
  for (const Edit& edit : change.edits) {
    std::erase_if(parameters, [&](const std::string& old) {
      return equal_ignoring_case(trim(old.substr(0, old.find('='))), edit.key);
    });
    if (edit.value_text() != "no") parameters.push_back(parameter_text(edit));
  }
  return "SchedulerParameters=" + join(parameters);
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

void add_sjp(const Scenario& scenario, const Change& change, Names& steps) {
  steps.emplace_back("# Install sjp as docs/rollout.md says, with these in sjp.toml:");
  for (const Edit& edit : change.edits) {
    if (edit.of == EditOf::sjp_toml) steps.push_back(edit.key + " = " + toml_value(edit));
  }
  const LimitsSettings& limits = scenario.settings.limits;
  if (limits.mode == LimitsMode::flex) {
    steps.emplace_back(
        "# Then set lending up as docs/lending.md says. Read the script, and run it:");
    steps.emplace_back("sjpctl loans setup >loans.sh");
    steps.emplace_back("sh loans.sh");
  }
}

}  // namespace

Names steps_for(const Inputs& inputs, const Change& change) {
  Names steps;
  Change parameters;
  for (const Edit& edit : change.edits) {
    const std::string value = edit.value_text();
    if (edit.of == EditOf::slurm_conf) {
      steps.push_back(edit.text() + "  # in slurm.conf");
    } else if (edit.of == EditOf::scheduler) {
      parameters += {edit};
    } else if (edit.of == EditOf::backfill) {
      steps.push_back(fmt::format("SchedulerType=sched/{}  # in slurm.conf; then restart slurmctld",
                                  value == "on" ? "backfill" : "builtin"));
    } else if (edit.of == EditOf::partition || edit.of == EditOf::node) {
      steps.push_back(fmt::format("{}={}  # in slurm.conf, on the line of {}={}", edit.key, value,
                                  edit.of == EditOf::node ? "NodeName" : "PartitionName",
                                  edit.name));
    } else if (edit.of == EditOf::added_line) {
      steps.push_back(value.substr(0, value.find(" Partitions=")) + "  # in slurm.conf");
    }
  }
  if (!parameters.empty())
    steps.push_back(scheduler_line(inputs.conf, parameters) + "  # in slurm.conf");
  const Scenario scenario = make_case(inputs, change).scenario;
  if (change.includes({Edit::placement(PlacementKind::open)})) add_listing(scenario, steps);
  if (change.includes({Edit::placement(PlacementKind::packer)})) add_sjp(scenario, change, steps);
  return steps;
}

std::string sjp_toml_lines(const Change& change) {
  std::map<std::string, std::string> sections;
  for (const Edit& edit : change.edits) {
    if (edit.of != EditOf::sjp_toml) continue;
    const std::size_t dot = edit.key.rfind('.');
    sections[edit.key.substr(0, dot)] +=
        fmt::format("{} = {}\n", edit.key.substr(dot + 1), toml_value(edit));
  }
  std::string text;
  for (const auto& [name, lines] : sections) text += fmt::format("[{}]\n{}", name, lines);
  return text;
}

std::string slurm_conf_lines(const Change& change) {
  std::string text;
  for (const Edit& edit : change.edits) {
    if (edit.of == EditOf::slurm_conf) text += edit.text() + '\n';
    // These share one line with others of the site's, so they are only named.
    if (edit.of == EditOf::scheduler)
      text += fmt::format("# {} SchedulerParameters: {}\n",
                          edit.value_text() == "no" ? "Out of" : "Into", parameter_text(edit));
  }
  return text;
}

}  // namespace sjp
