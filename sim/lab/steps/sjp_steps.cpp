// The settings of sjp, and the set-up for its loans.
#include <fmt/core.h>
#include <algorithm>
#include <map>

#include "conf/settings_file.hpp"
#include "conf/settings_keys.hpp"
#include "model/lending/twins.hpp"
#include "model/util/shell.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/change/conf_text.hpp"
#include "sim/lab/steps/parts.hpp"
#include "sim/lab/steps/steps.hpp"

namespace sjp {
namespace {

/// The edits of slurm.conf that `sjpctl loans setup` asks for: before it runs, and after.
std::pair<Change, Change> edits_for_loans(const Passage& passage) {
  const Cluster& today = passage.after.conf.cluster;
  Cluster wanted = today;
  Accounting accounting = passage.after.accounting;
  set_up_loans(wanted, accounting, passage.after.settings.limits);

  std::pair<Change, Change> edits;
  if (!today.enforces_qos) {
    Names words =
        split(value_in(cluster_pairs(passage.conf), "AccountingStorageEnforce").value_or("limits"));
    words.emplace_back("qos");
    edits.first = {{EditOf::slurm_conf, "AccountingStorageEnforce", join(words)}};
  }
  for (std::size_t at = 0; at < today.partitions.size(); ++at) {
    const Partition& partition = wanted.partitions[at];
    if (partition.allow_qos != today.partitions[at].allow_qos)
      edits.second += {{EditOf::partition, "AllowQos", join(partition.allow_qos), partition.name}};
  }
  return edits;
}

Steps loan_steps(const Passage& passage) {
  const auto [before, after] = edits_for_loans(passage);
  Steps steps = conf_steps(passage.of(before));
  steps += {{{StepGroup::Place::shell,
              "As root, make the QOS for loans. You may read the script before you run it:",
              {"sjpctl loans setup >loans.sh", "sh loans.sh"}}},
            {{StepGroup::Place::shell,
              "Once the last job on loan has ended, run as root:",
              {"sjpctl loans remove >remove.sh", "sh remove.sh"}}}};
  steps += conf_steps(passage.of(after));
  return steps;
}

}  // namespace

Steps sjp_steps(const Passage& passage) {
  if (passage.after.placement != PlacementKind::packer) return {};
  const bool is_installed = passage.before.placement == PlacementKind::packer;
  Names forth;
  Names back;
  const auto set = [&](const std::string& key, const std::string& value, const std::string& old) {
    forth.push_back(key + "=" + value);
    back.push_back(key + "=" + old);
  };
  for (const Edit& edit : passage.change.edits) {
    if (edit.of != EditOf::sjp_toml) continue;
    const std::string value = setting_text(passage.after.settings, edit.key);
    const std::string old = setting_text(passage.before.settings, edit.key);
    // A new site's file may differ from the defaults, as that of `sjpctl init` does.
    if (value != old || !is_installed) set(edit.key, value, old);
  }
  if (!is_installed) set("general.mode", "enforce", "observe");
  if (forth.empty()) return {};

  Steps steps;
  if (!passage.has_sjp) {
    steps.forth = {
        {.heading =
             "Install sjp on the controller, start sjpd, and load its hook in job_submit.lua. That "
             "moves no job. sjpctl doctor then says if anything is missing."}};
  }
  // The script for loans follows from the settings, and none is made until it has run.
  const auto lends = [](const Scenario& site) {
    return site.placement == PlacementKind::packer && site.settings.limits.mode == LimitsMode::flex;
  };
  steps.forth.push_back(as_root({"sjpctl set " + shell_line(forth)}));
  if (lends(passage.after) && !lends(passage.before)) steps += loan_steps(passage);
  steps.back.insert(steps.back.begin(), as_root({"sjpctl set " + shell_line(back)}));
  return steps;
}

std::string sjp_toml_lines(const Change& change) {
  Settings settings;
  const std::vector<SettingsKey> keys = keys_of(settings);
  std::map<std::string_view, std::string> sections;
  for (const Edit& edit : change.edits) {
    if (edit.of != EditOf::sjp_toml) continue;
    apply_setting(settings, edit.text());
    const SettingsKey& key = *std::ranges::find(keys, edit.key, &SettingsKey::name);
    sections[key.section()] +=
        fmt::format("{} = {}\n", key.last_part(), value_as_toml(settings, edit.key));
  }
  std::string text;
  for (const auto& [name, lines] : sections) text += fmt::format("[{}]\n{}", name, lines);
  return text;
}

}  // namespace sjp
