// sjpsim diff BEFORE AFTER
#include <fmt/core.h>
#include <cmath>
#include <iostream>
#include <nlohmann/json.hpp>

#include "apps/sjpsim/batches.hpp"
#include "apps/sjpsim/commands.hpp"
#include "apps/sjpsim/tables.hpp"
#include "io/report/advice_json.hpp"
#include "model/slurm/job_size.hpp"
#include "model/study/advice_text.hpp"
#include "model/study/why_text.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/advice/advise.hpp"
#include "sim/lab/advice/grounds.hpp"
#include "sim/lab/advice/screening.hpp"
#include "sim/lab/change/as_recorded.hpp"
#include "sim/lab/change/conf_text.hpp"
#include "sim/lab/change/differences.hpp"
#include "sim/lab/change/record_evidence.hpp"

namespace sjp {
namespace {

constexpr std::size_t most_differences_shown = 12;

/// One capture, and its record with the causes.
struct Side {
  LoadedInputs loaded;
  Study study;

  Side(Flags flags, const std::string& folder) {
    flags.site = folder;
    loaded = load_inputs(flags);
    if (!loaded.as_recorded)
      throw UsageError("diff compares two records, and in " + folder + " " + loaded.why_of_replay);
    const Case record = case_to_explain(loaded);
    study = make_study(loaded, {record}, {explained(record)});
  }

  [[nodiscard]] const RunResult& run() const { return study.runs.front(); }
  [[nodiscard]] const Why& why() const { return run().replicas.front().why; }
  [[nodiscard]] double for_each_job_s(Cause cause) const {
    return why().wait_s.share_of(cause) * why().mean_wait_s();
  }
  [[nodiscard]] double jobs_a_day() const {
    return why().jobs * day_s / std::max(run().mean(&Metrics::period_s), 1.0);
  }
};

/// A trace has these as part of its jobs' sizes, so only an edit brings the earlier ones back.
Change gpu_defaults_in(const SlurmConfText& conf, const Inputs& later) {
  Change change;
  const Scenario site = make_case(later, {}).scenario;
  for (const Partition& partition : site.conf.cluster.partitions) {
    ConfPairs pairs = partition_pairs(conf, partition.name);
    std::ranges::copy(cluster_pairs(conf), std::back_inserter(pairs));
    for (const char* const key : {"DefCpuPerGPU", "DefMemPerGPU"}) {
      if (const auto value = value_in(pairs, key))
        change += {{EditOf::partition, key, *value, partition.name}};
    }
  }
  return change;
}

/// A job that has just the later default memory is taken to have stated none.
void unstate_memory(const Cluster& later, WorkloadSource& workload) {
  Trace trace = *workload.recorded;
  for (TraceJob& job : trace.jobs) {
    const Partition* const partition = partition_of(later, trace, job);
    const Memory usual = partition != nullptr ? default_memory(later, *partition) : Memory{};
    if (job.asked.mem_mb == usual.mb * (usual.per_cpu ? job.asked.cpus : job.nodes))
      job.asked.mem_mb = 0;
  }
  workload.recorded = std::make_shared<const Trace>(std::move(trace));
}

/// Of the earlier policy's giving way to the later, on the later jobs.
Effect effect_of_policy(const Flags& flags, const Side& before, const Side& after) {
  Inputs unchanged = before.loaded.inputs;
  const Inputs& later = after.loaded.inputs;
  std::tie(unchanged.workload, unchanged.node_events, unchanged.keeps_unexplained) =
      std::tie(later.workload, later.node_events, later.keeps_unexplained);
  const Case resized = make_case(later, gpu_defaults_in(unchanged.conf, later));
  unchanged.workload = resized.workload;
  unstate_memory(resized.scenario.conf.cluster, unchanged.workload);
  // A budget that was reset since is no part of the earlier policy.
  Scenario site = make_case(unchanged, {}).scenario;
  site.trace = unchanged.workload.recorded;
  std::ignore = lift_overrun_budgets(site, unchanged.accounting);
  const std::vector<Case> cases = {make_case(unchanged, {}), make_case(later, {})};
  const Effort effort =
      effort_for(*later.workload.recorded, cases[1].scenario.conf.cluster, flags.seeds);
  const std::vector<RunResult> runs =
      Batches(flags, after.loaded).run(cases, effort.judging, "Replaying");
  return effect_of(runs[1], runs[0], fit_of(later.workload, runs[1]));
}

std::string signed_wait(double wait_s) {
  return (wait_s < 0 ? "-" : "+") + figure_text(std::abs(wait_s), Unit::seconds);
}

Names diff_sentences(const Side& before, const Side& after, const std::optional<Effect>& policy) {
  const double rise_s = after.why().mean_wait_s() - before.why().mean_wait_s();
  Names sentences = {fmt::format("The mean wait went from {} to {}.",
                                 figure_text(before.why().mean_wait_s(), Unit::seconds),
                                 figure_text(after.why().mean_wait_s(), Unit::seconds))};
  if (!policy) {
    sentences.emplace_back(
        "The captures have the same policy. So that is the load's doing, unless you changed "
        "something that no capture holds, such as job_submit.lua.");
    return sentences;
  }
  sentences.push_back(fmt::format(
      "Of that {}, the change of policy accounts for {}{}, and the load for the other {}.",
      signed_wait(rise_s), signed_wait(policy->wait.rise_s()),
      policy->change.significant == false ? " (which may be chance)" : "",
      signed_wait(rise_s - policy->wait.rise_s())));
  sentences.emplace_back("That is from replaying the later jobs under both policies.");
  sentences.push_back(fit_text(policy->fit, false));
  return sentences;
}

TextTable side_by_side(const Side& before, const Side& after) {
  TextTable table({{"figure", ""}, {"before"}, {"after"}});
  const auto add = [&](std::string_view name, const std::string& label, Unit unit, auto figure_of) {
    table.add_row({Cell(name).shown_as(label), figure_cell({figure_of(before)}, unit),
                   figure_cell({figure_of(after)}, unit)});
  };
  add("jobs_a_day", "jobs a day", Unit::count, std::mem_fn(&Side::jobs_a_day));
  for (const Metric metric : {&Metrics::cpu_utilization, &Metrics::gpu_utilization}) {
    if (!after.study.shows(metric)) continue;
    add(info_of(metric).name, std::string(info_of(metric).label), Unit::share,
        [metric](const Side& side) { return side.run().mean(metric); });
  }
  add("user_mean_wait_s", "mean wait over users", Unit::seconds,
      [](const Side& side) { return side.why().user_mean_wait_s; });
  add("mean_wait_s", "mean wait over jobs", Unit::seconds,
      [](const Side& side) { return side.why().mean_wait_s(); });
  ByCause both = before.why().wait_s;
  both.add(after.why().wait_s);
  for (const CauseInfo& info : ranked(both)) {
    add(info.name, "  " + std::string(info.name), Unit::seconds,
        [&info](const Side& side) { return side.for_each_job_s(info.cause); });
  }
  return table;
}

void print_differences(const Names& differences) {
  if (!differences.empty()) std::cout << "\nWhat changed:\n";
  for (std::size_t at = 0; at < std::min(differences.size(), most_differences_shown); ++at)
    std::cout << "  " << printable(differences[at]) << '\n';
  if (differences.size() > most_differences_shown)
    std::cout << "  --json has " << differences.size() - most_differences_shown << " more.\n";
}

}  // namespace

void run_diff(const Flags& flags) {
  require_one_set_up(flags, "diff");
  if (!(flags.site + flags.on_slurm).empty())
    throw UsageError("diff takes two folders, and neither --site nor --on-slurm");
  const Side before(flags, flags.earlier_site);
  const Side after(flags, flags.later_site);
  const Names differences = policy_differences(before.loaded.inputs, after.loaded.inputs);
  std::optional<Effect> policy;
  if (!differences.empty()) policy = effect_of_policy(flags, before, after);
  const Names verdict = diff_sentences(before, after, policy);

  if (flags.format == OutputFormat::json) {
    const double policy_s = policy ? policy->wait.rise_s() : 0;
    const double rise_s = after.why().mean_wait_s() - before.why().mean_wait_s();
    std::cout << json_text({{"before", why_json(before.run())},
                            {"after", why_json(after.run())},
                            {"differences", differences},
                            {"by_policy_s", policy_s},
                            {"by_load_s", rise_s - policy_s},
                            {"verdict", verdict}})
              << '\n';
  } else if (flags.format == OutputFormat::parsable2) {
    side_by_side(before, after).print_parsable(std::cout);
  } else {
    std::cout << "Before: " << printable(before.study.headline()) << '\n'
              << "After: " << printable(after.study.headline()) << "\n\n";
    side_by_side(before, after).print_aligned(std::cout);
    print_differences(differences);
    print_paragraph(verdict);
  }
}

}  // namespace sjp
