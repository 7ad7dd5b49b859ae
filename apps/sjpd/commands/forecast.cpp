#include "apps/sjpd/commands/forecast.hpp"

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>

#include "apps/sjpd/commands/views.hpp"
#include "conf/settings_file.hpp"
#include "io/slurm_conf/slurm_conf.hpp"
#include "io/terminal/command.hpp"
#include "model/slurm/hostlist.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/forecast.hpp"
#include "sim/lab/workloads/synthetic.hpp"

namespace sjp {
namespace {

/// A stop of the daemon waits for the call to the controller and for two runs.
constexpr Seconds longest_call_s = 5;
constexpr std::chrono::seconds longest_run(4);

struct Query {
  std::optional<JobId> job;
  Names changes;

  /// A bare array id stands for all its tasks.
  [[nodiscard]] bool is_about(JobId id) const {
    return !job || id == *job || (job->task == JobId::no_task && job->number == id.number);
  }
};

Query query_of(const Names& arguments) {
  Query query;
  for (const std::string& argument : arguments) {
    if (is_settings_assignment(argument)) {
      throw UsageError(
          "a forecast tries settings of slurm.conf; for those of sjp.toml, use sjpsim");
    }
    if (argument.find('=') != std::string::npos) {
      query.changes.push_back(argument);
    } else if (query.job = parse_job_id(argument); !query.job) {
      throw UsageError(quoted_text(argument) + " is neither a job's id nor KEY=VALUE");
    }
  }
  return query;
}

/// What the controller runs with, which may not be what its file now says.
SlurmConfText policy_text(const RequestContext& context) {
  if (context.demo_speed > 0) return slurm_conf_from_string(conf_of(WorkloadKind::slim_fat));
  return slurm_conf_from_string(
      command_output({"scontrol", "show", "config"}, {.timeout_s = longest_call_s}),
      "scontrol show config");
}

std::vector<ForecastStart> run(const RequestContext& context, const SlurmConf& in_force,
                               const SlurmConf& tried, Names& warnings) {
  const auto deadline = std::chrono::steady_clock::now() + longest_run;
  const auto gives_up = [&] {
    if (std::chrono::steady_clock::now() < deadline) return false;
    const std::string warning = "the queue is too long to run to its end: later jobs have no start";
    if (!contains(warnings, warning)) warnings.push_back(warning);
    return true;
  };
  return forecast({.snapshot = context.status.snapshot,
                   .now = context.now,
                   .priority_in_force = in_force.priority,
                   .priority = tried.priority,
                   .scheduler = tried.scheduler,
                   .gives_up = gives_up});
}

/// One job's start as things are, and under the changes.
struct Outlook {
  const ForecastStart* as_is;
  const ForecastStart* changed;

  [[nodiscard]] std::optional<Seconds> shift_s() const {
    if (as_is->start_at == never || changed->start_at == never) return std::nullopt;
    return changed->start_at - as_is->start_at;
  }
};

Json row_of(const RequestContext& context, const Outlook& outlook, bool tries_changes) {
  const Snapshot& snapshot = context.status.snapshot;
  const ForecastStart& start = *outlook.as_is;
  const Job* job = snapshot.queue->find(start.id);
  if (job == nullptr) job = snapshot.queue->find({start.id.number});
  const Json facts = job_view(context, *job, {.sees_names = true});
  Names nodes;
  for (const NodeAllocation& share : start.shares)
    nodes.push_back(snapshot.cluster->nodes[share.node].name);

  Json row = {{"job", to_string(start.id)}};
  for (const char* key : {"user", "cpus", "mem_mb", "reason"}) row[key] = facts.at(key);
  row["priority"] = start.priority;
  row["start_at"] = time_or_null(start.start_at);
  row["in_s"] = start.start_at == never ? Json() : Json(start.start_at - context.now);
  row["partition"] = start.partition;
  row["nodes"] = compress_hostlist(nodes);
  if (tries_changes) {
    row["new_priority"] = outlook.changed->priority;
    row["new_start_at"] = time_or_null(outlook.changed->start_at);
    row["shift_s"] = outlook.shift_s() ? Json(*outlook.shift_s()) : Json();
  }
  return row;
}

/// The outlooks come in order of start.
std::string starts_text(const std::vector<Outlook>& outlooks, Time now) {
  if (outlooks.empty()) return "No job is pending.";
  const auto starting = std::ranges::count_if(
      outlooks, [](const Outlook& outlook) { return outlook.as_is->start_at != never; });
  if (starting == 0) return "No start can be foreseen.";
  const Time last_at = outlooks[static_cast<std::size_t>(starting - 1)].as_is->start_at;
  const std::string within = duration_text(static_cast<double>(last_at - now));
  const std::int64_t others = std::ssize(outlooks) - starting;
  return counted(starting, "job") + " should start " + (starting == 1 ? "in " : "within ") +
         within + ", if every job takes its whole time limit and none arrives." +
         (others > 0 ? " No start can be foreseen for " + grouped(others) + " more." : "");
}

std::string shifts_text(const std::vector<Outlook>& outlooks) {
  std::int64_t sooner = 0;
  std::int64_t later = 0;
  double compared = 0;
  double total_s = 0;
  for (const Outlook& outlook : outlooks) {
    const std::optional<Seconds> shift_s = outlook.shift_s();
    if (!shift_s) continue;
    ++compared;
    total_s += static_cast<double>(*shift_s);
    if (*shift_s != 0) ++(*shift_s < 0 ? sooner : later);
  }
  if (sooner + later == 0) return " The change moves no start.";
  return " With the change, " + counted(sooner, "job") + " would start sooner and " +
         grouped(later) + " later: on average " + duration_text(std::abs(total_s) / compared) +
         (total_s < 0 ? " sooner." : " later.");
}

}  // namespace

Json forecast_view(const RequestContext& context, const Names& arguments) {
  const Query query = query_of(arguments);
  context.require_data();
  const SlurmConfText text = policy_text(context);
  const SlurmConf in_force = interpret_slurm_conf(text, {.policy_only = true});
  const SlurmConf tried =
      interpret_slurm_conf(text, {.overrides = query.changes, .policy_only = true});
  const bool differs = tried.priority != in_force.priority || tried.scheduler != in_force.scheduler;

  Names warnings = tried.warnings;
  if (tried.preemption.type != PreemptPolicy::Type::none)
    warnings.emplace_back("a forecast leaves out preemption");
  for (const std::string& key : tried.slight) warnings.push_back(key + " is not modelled");
  if (context.is_stale()) warnings.emplace_back("sjpd's view of the queue is stale");
  if (!query.changes.empty() && !differs) {
    warnings.emplace_back("--set changes no priority setting or scheduler parameter");
  }
  const std::vector<ForecastStart> as_is = run(context, in_force, in_force, warnings);
  const std::vector<ForecastStart> changed =
      differs ? run(context, in_force, tried, warnings) : as_is;

  std::vector<Outlook> outlooks;
  for (std::size_t i = 0; i < as_is.size(); ++i) {
    if (query.is_about(as_is[i].id)) outlooks.push_back({&as_is[i], &changed[i]});
  }
  if (query.job && outlooks.empty()) {
    throw Error("job " + to_string(*query.job) + " was not pending when sjpd last read the queue");
  }
  std::ranges::stable_sort(outlooks, {}, [](const Outlook& one) { return one.as_is->start_at; });

  const bool tries_changes = !query.changes.empty() && !outlooks.empty();
  Json rows = Json::array();
  for (const Outlook& outlook : outlooks) rows.push_back(row_of(context, outlook, tries_changes));
  return {
      {"now_at", context.now},
      {"jobs", std::move(rows)},
      {"warnings", warnings},
      {"text", starts_text(outlooks, context.now) + (tries_changes ? shifts_text(outlooks) : "")}};
}

}  // namespace sjp
