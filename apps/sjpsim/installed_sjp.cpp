#include "apps/sjpsim/installed_sjp.hpp"

#include <algorithm>
#include <numeric>

#include "conf/settings_file.hpp"
#include "io/journal/reader.hpp"
#include "io/traces/capture.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

Label label_for(const std::string& text, Trace& trace) {
  const auto label =
      static_cast<Label>(std::ranges::find(trace.labels, text) - trace.labels.begin());
  if (label == trace.labels.size()) trace.labels.push_back(text);
  return label;
}

void send_home(const std::map<std::uint32_t, Names>& own, WorkloadSource& workload) {
  if (own.empty()) return;
  Trace trace = *workload.recorded;
  std::map<Names, Label> labels;
  for (auto* const jobs : {&trace.jobs, &trace.unstarted}) {
    for (TraceJob& job : *jobs) {
      const auto home = own.find(job.id.number);
      if (home == own.end()) continue;
      const auto [known, is_new] = labels.try_emplace(home->second);
      if (is_new) known->second = label_for(join(home->second), trace);
      job.partition = known->second;
    }
  }
  workload.recorded = std::make_shared<const Trace>(std::move(trace));
}

/// Returns whether any job had a loan.
bool end_loans(const std::string& prefix, WorkloadSource& workload) {
  const auto is_twin = [&](const std::string& label) { return label.starts_with(prefix); };
  const Trace& recorded = *workload.recorded;
  if (std::ranges::none_of(recorded.labels, is_twin) ||
      std::ranges::none_of(recorded.jobs,
                           [&](const TraceJob& job) { return is_twin(recorded.text(job.qos)); }))
    return false;

  Trace trace = recorded;
  std::vector<Label> own(trace.labels.size());
  std::iota(own.begin(), own.end(), 0);
  for (Label& label : own) {
    if (is_twin(trace.text(label)))
      label = label_for(trace.text(label).substr(prefix.size()), trace);
  }
  for (auto* const jobs : {&trace.jobs, &trace.unstarted, &trace.preempted_runs}) {
    for (TraceJob& job : *jobs) job.qos = own[job.qos];
  }
  workload.recorded = std::make_shared<const Trace>(std::move(trace));
  return true;
}

}  // namespace

void take_in_sjp(const std::string& journal, bool has_own_settings, LoadedInputs& loaded) {
  Inputs& inputs = loaded.inputs;
  if (!journal.empty()) send_home(JournalReader(journal).own_partitions(), inputs.workload);
  Settings& settings = inputs.settings;
  const bool has_lent =
      inputs.workload.recorded && end_loans(settings.limits.flex_qos_name + "-", inputs.workload);
  inputs.has_sjp = has_own_settings || has_lent;
  if (has_lent && !has_own_settings && settings == Settings()) {
    settings = parse_settings(assumed_lending).settings;
    loaded.warnings.add(Warnings::about_settings,
                        "jobs had loans, so sjp is taken to lend with its defaults: give its "
                        "settings with --config");
  }
  if (inputs.has_sjp && settings.general.mode == Mode::enforce)
    inputs.change += {Edit::placement(PlacementKind::packer)};
}

}  // namespace sjp
