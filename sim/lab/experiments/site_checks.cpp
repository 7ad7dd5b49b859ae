#include "sim/lab/experiments/site_checks.hpp"

#include <algorithm>
#include <set>

#include "model/util/strings.hpp"

#include "sim/replay/users.hpp"

namespace sjp {
namespace {

/// Whether any two of them differ in that.
template <class Range, class Trait>
bool differ_in(const Range& items, Trait trait) {
  return std::ranges::adjacent_find(items, std::not_equal_to(), trait) != items.end();
}

/// Those on submissions do not count: the trace's jobs were all accepted.
bool has_caps(const Limits& limits) {
  return limits != Limits{.further = limits.further} ||
         !std::ranges::all_of(limits.further, &FurtherLimit::is_on_submissions);
}

bool has_caps(const Accounting& accounting) {
  return std::ranges::any_of(accounting.qos,
                             [](const Qos& qos) {
                               return has_caps(qos.limits) || qos.cpu_caps != CpuCaps{} ||
                                      qos.jobs_per_account != no_cap;
                             }) ||
         std::ranges::any_of(accounting.associations,
                             [](const Association& one) { return has_caps(one.limits); });
}

std::set<std::string> names_in(const Trace& trace, Label TraceJob::* field) {
  std::vector<bool> is_seen(trace.labels.size());
  std::set<std::string> names;
  for (const TraceJob& job : trace.jobs) {
    if (!is_seen[job.*field]) names.insert(trace.text(job.*field));
    is_seen[job.*field] = true;
  }
  return names;
}

void warn_of_missing(const std::string& kind, std::set<std::string> names, const std::string& table,
                     Names& lines) {
  constexpr std::size_t most_names = 5;
  names.erase("");
  Names shown;
  for (const std::string& name : names)
    shown.push_back(shown.size() == most_names ? "..." : quoted_text(name));
  shown.resize(std::min(shown.size(), most_names + 1));
  if (shown.empty()) return;
  lines.push_back("the " + kind + " " + join(shown, ", ") + " has no row in " + table +
                  ", so it is taken to have no caps");
}

void warn_of_missing_rows(const Trace& trace, const Cluster& cluster, const Accounting& accounting,
                          Names& lines) {
  std::set<std::string> qos = names_in(trace, &TraceJob::qos);
  for (const Partition& partition : cluster.partitions) qos.insert(partition.qos);
  for (const Qos& known : accounting.qos) qos.erase(known.name);
  warn_of_missing("QOS", std::move(qos), "qos.txt or --qos", lines);
  if (accounting.associations.empty()) return;
  std::set<std::string> accounts = names_in(trace, &TraceJob::account);
  for (const Association& known : accounting.associations) {
    if (known.user.empty()) accounts.erase(known.account);
  }
  warn_of_missing("account", std::move(accounts), "assoc.txt or --assoc", lines);
}

}  // namespace

Names site_warnings(const Case& run) {
  const auto& [trace, conf, accounting] =
      std::tie(run.workload.recorded, run.scenario.conf, run.scenario.accounting);
  Names lines;
  const auto has_gpus = [](const TraceJob& job) { return job.asked.gpus > 0 || job.exclusive; };
  if (trace && !run.scenario.replaces_machine && conf.cluster.capacity().gpus > 0 &&
      std::ranges::none_of(trace->jobs, has_gpus)) {
    lines.emplace_back(
        "the machine has GPUs and no job states any, so none waits for them: sacct shows them only "
        "if AccountingStorageTRES has gres/gpu");
  }
  if (!conf.cluster.enforces_limits && has_caps(accounting)) {
    lines.emplace_back(
        "the limits of QOS and associations are ignored, as in Slurm, since "
        "AccountingStorageEnforce "
        "lacks them: --set AccountingStorageEnforce=limits applies them");
  }
  if (trace && conf.cluster.enforces_limits && accounting.qos.empty() &&
      accounting.associations.empty())
    lines.emplace_back("the site enforces limits, and none is known: give --qos and --assoc");
  if (trace && conf.cluster.enforces_limits)
    warn_of_missing_rows(*trace, conf.cluster, accounting, lines);
  if (trace &&
      (run.scenario.scheduler == SchedulerKind::easy || !conf.scheduler.backfill ||
       run.scenario.placement == PlacementKind::pooled) &&
      std::ranges::any_of(trace->jobs, &TraceJob::het_job)) {
    lines.emplace_back(
        "without Slurm's backfill, each component of a heterogeneous job starts by itself");
  }
  const PreemptPolicy::Type preemption = conf.preemption.type;
  if (preemption != PreemptPolicy::Type::none &&
      (run.scenario.scheduler == SchedulerKind::easy ||
       run.scenario.placement == PlacementKind::pooled)) {
    lines.emplace_back("preemption is not modelled under --scheduler easy or --placement pooled");
  } else if (preemption == PreemptPolicy::Type::qos &&
             std::ranges::all_of(accounting.qos,
                                 [](const Qos& qos) { return qos.preempts.empty(); })) {
    lines.emplace_back(
        "PreemptType is preempt/qos, and no QOS is known to preempt: give --qos, with its Preempt "
        "column");
  }
  return lines;
}

std::string_view why_weight_is_idle(std::string_view key, const Case& run) {
  const Scenario& scenario = run.scenario;
  const Trace* const trace = run.workload.recorded.get();
  if (key == "priorityweightqos") {
    const std::vector<Qos>& all = scenario.accounting.qos;
    if (std::ranges::none_of(all, &Qos::priority)) return "while no QOS has a priority: give --qos";
    if (trace != nullptr && !differ_in(trace->jobs, &TraceJob::qos) &&
        !differ_in(scenario.accounting.associations, &Association::default_qos))
      return "while all jobs have one QOS";
  }
  if (key == "priorityweightpartition" &&
      !differ_in(scenario.conf.cluster.partitions, &Partition::priority_job_factor))
    return "while all partitions have one PriorityJobFactor";
  if (key == "priorityweightfairshare" && trace != nullptr &&
      !differ_in(trace->jobs, engine::user_of) && !differ_in(trace->jobs, &TraceJob::account))
    return "while all jobs are of one user and account";
  return {};
}

}  // namespace sjp
