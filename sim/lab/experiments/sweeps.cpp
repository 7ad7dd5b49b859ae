#include "sim/lab/experiments/sweeps.hpp"

#include <algorithm>

#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/experiments/site_checks.hpp"

namespace sjp {
namespace {

constexpr std::size_t most_cases = 10'000;

/// `static` and `open` read which partitions are managed, and where slim ends.
bool only_packer_reads(const Edit& edit) {
  return edit.of == EditOf::sjp_toml && !edit.key.starts_with("topology.") &&
         !edit.key.ends_with("fat_ratio_threshold");
}

bool packs(const Case& run) { return run.scenario.placement == PlacementKind::packer; }

std::vector<Change> combinations(const std::vector<Axis>& axes) {
  const auto key_of = [](const Axis& axis) { return axis.front().full_key(); };
  std::vector<Change> changes(1);
  for (const Axis& axis : axes) {
    if (std::ranges::count(axes, key_of(axis), key_of) > 1)
      throw UsageError(key_of(axis) + " is varied twice");
    if (changes.size() * axis.size() > most_cases)
      throw UsageError("an experiment may have at most " + counted(most_cases, "run"));
    std::vector<Change> longer;
    for (const Change& change : changes) {
      for (const Edit& edit : axis) longer.emplace_back(change) += {edit};
    }
    changes = std::move(longer);
  }
  return changes;
}

/// Why the edit cannot matter to the run, or nothing.
std::string_view why_idle(const Edit& edit, const Case& run) {
  const std::string key = lower_case(edit.full_key());
  const Scenario& scenario = run.scenario;
  if ((only_packer_reads(edit) || key == "fallback") && !packs(run))
    return "without --placement sjp";
  if (edit.of == EditOf::users && !run.workload.limits && !run.workload.memory)
    return "without --time-limits or --memory";
  if (key.starts_with("priorityweight")) {
    return scenario.conf.priority.multifactor ? why_weight_is_idle(key, run)
                                              : "without --priority multifactor";
  }
  if (key.starts_with("bf_") &&
      (scenario.scheduler != SchedulerKind::slurm || !scenario.conf.scheduler.backfill))
    return "without --scheduler slurm and backfill";
  return {};
}

}  // namespace

Axis parse_sweep(std::string_view text) {
  const std::size_t equals = text.find('=');
  std::string key(trim(text.substr(0, equals)));
  Names values = split_values(equals == npos ? "" : trim(text.substr(equals + 1)));
  for (const std::string weight : {"Age", "Fairshare", "JobSize", "Partition", "QOS"}) {
    if (!equal_ignoring_case(key, weight)) continue;
    if (key == text) values = {"0", "1000", "10000", "100000"};
    key = "PriorityWeight" + weight;
  }
  if (key.empty() || contains(values, "")) {
    throw UsageError(
        "--sweep takes age, fairshare, jobsize, partition, qos or KEY=V1,V2,..., not " +
        quoted_text(text));
  }
  key += '=';
  Axis axis;
  for (const std::string& value : values) axis.push_back(parse_edit(key + value));
  return axis;
}

std::vector<Case> make_cases(const Inputs& inputs, const std::vector<Axis>& axes) {
  std::vector<Case> all;
  for (const Change& change : combinations(axes)) all.push_back(make_case(inputs, change));
  if (std::ranges::none_of(all, packs)) return all;

  std::vector<Case> cases;
  for (Case& run : all) {
    if (!packs(run) && std::erase_if(run.change.edits, only_packer_reads) > 0) {
      if (std::ranges::count(cases, run.change, &Case::change) > 0) continue;
      run = make_case(inputs, run.change);
    }
    cases.push_back(std::move(run));
  }
  return cases;
}

Names idle_edits(const Inputs& inputs, const std::vector<Case>& cases) {
  Names lines;
  for (const Change* change : {&inputs.change, &cases.back().change}) {
    for (const Edit& edit : change->edits) {
      const auto idle = [&](const Case& run) { return !why_idle(edit, run).empty(); };
      if (std::ranges::all_of(cases, idle))
        lines.push_back(edit.full_key() + " has no effect " +
                        std::string(why_idle(edit, cases.front())));
    }
  }
  return lines;
}

}  // namespace sjp
