#include "sim/lab/steps/steps.hpp"

#include <algorithm>

#include "sim/lab/steps/parts.hpp"

namespace sjp {
namespace {

/// Without empty groups, and with neighbours under one heading joined.
std::vector<StepGroup> tidied(std::vector<StepGroup> groups) {
  std::vector<StepGroup> kept;
  for (StepGroup& group : groups) {
    if (group.lines.empty() && group.place != StepGroup::Place::nowhere) continue;
    if (kept.empty() || kept.back().heading != group.heading) {
      kept.push_back(std::move(group));
    } else {
      std::ranges::move(group.lines, std::back_inserter(kept.back().lines));
    }
  }
  return kept;
}

}  // namespace

void operator+=(Steps& steps, Steps more) {
  std::ranges::move(more.forth, std::back_inserter(steps.forth));
  steps.back.insert(steps.back.begin(), more.back.begin(), more.back.end());
}

StepGroup as_root(Names commands) {
  return {StepGroup::Place::shell, "As root on the controller, run:", std::move(commands)};
}

Steps steps_for(const Inputs& inputs, const Change& change) {
  const Scenario before = make_case(inputs, {}).scenario;
  const Scenario after = make_case(inputs, change).scenario;
  Steps steps;
  // A partition needs its QOS, and a rule needs the partition that it names.
  for (const auto part : {limit_steps, conf_steps, lua_steps, sjp_steps})
    steps += part({inputs.conf, change, before, after, inputs.has_sjp});
  return {tidied(std::move(steps.forth)), tidied(std::move(steps.back))};
}

std::string slurm_conf_lines(const Inputs& inputs, const Change& change) {
  std::string text;
  for (const StepGroup& group : steps_for(inputs, change).forth) {
    if (group.place != StepGroup::Place::slurm_conf) continue;
    for (const std::string& line : group.lines) text += line + '\n';
  }
  return text;
}

}  // namespace sjp
