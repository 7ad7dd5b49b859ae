#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "apps/sjpctl/commands.hpp"
#include "apps/sjpctl/printing.hpp"
#include "model/study/why.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

std::string time_since(const Json& status, Time then) {
  return duration_text(static_cast<double>(status.at("now_at").get<Time>() - then));
}

std::string mode_text(const Json& status) {
  std::string text = status.at("mode");
  if (status.at("mode_source") != "settings") {
    text += " (set by " + shown_field(status, "mode_source") + ")";
  }
  if (!status.at("only_accounts").empty()) {
    text += ", only for the accounts " + shown_field(status, "only_accounts");
  }
  return text;
}

void print_states(const Json& status) {
  const auto print_if = [&](const char* key, const char* label, const std::string& text) {
    if (status.at(key).get<bool>()) print_fact(label, text, Style::caution);
  };
  print_if("paused", "Paused", "nothing new is done until sjpctl resume");
  print_if("disabled", "Disabled",
           "nothing new is done while " + shown_field(status, "disable_file") + " exists");
  print_if("standby", "Standby", "the controller on another host is active; nothing is written");
  print_if("dry_run", "Dry run", "nothing is written to Slurm, and the hook gets no table");
  if (status.value("slurm_is_newer", false)) {
    print_fact("Slurm", "is newer than any that this sjp was tested on; see sjpctl doctor",
               Style::caution);
  }
  if (status.at("raised_caps") > 0) print_fact("Limits", "a pulse holds CPU caps raised");
}

/// Such as `18 idle (12 limit, 6 no_demand)`.
std::string by_cause_text(const Json& counts, const std::string& state) {
  ByCause amounts;
  for (const CauseInfo& info : all_causes) amounts[info.cause] = counts.value(info.name, 0.0);
  Names parts;
  for (const CauseInfo& info : ranked(amounts))
    parts.push_back(fmt::format("{} {}", grouped(std::llround(amounts[info.cause])), info.name));
  return grouped(std::llround(amounts.total())) + " " + state +
         (parts.empty() ? "" : " (" + join(parts, ", ") + ")");
}

void print_cluster(const Json& cluster) {
  const auto field = [&](const char* key) { return shown_field(cluster, key); };
  const std::string stranded = grouped(std::llround(cluster.at("stranded_cpus").get<double>()));
  print_fact("Cluster", fmt::format("{}: sjp manages {} of {}", field("name"),
                                    field("managed_nodes"), counted(cluster.at("nodes"), "node")));
  print_fact("CPUs",
             fmt::format("{} of {} allocated; {} free, of which {} are stranded for want of memory",
                         field("allocated_cpus"), field("cpus"), field("free_cpus"), stranded));
  if (cluster.value("gpus", 0) > 0)
    print_fact("GPUs",
               field("gpus") + ", and " + by_cause_text(cluster.at("idle_gpus_by_cause"), "idle"));
  print_fact("Memory", field("allocated_mem_mb") + " of " + field("mem_mb") + " allocated");
  print_fact("Jobs",
             fmt::format("{} running, {} waiting for room, {} at a cap, {} pinned, {} on loan",
                         field("running_jobs"), field("waiting_jobs"), field("capped_jobs"),
                         field("pinned_jobs"), field("lent_jobs")));
  if (const Json waiting = cluster.value("waiting_jobs_by_cause", Json()); !waiting.empty())
    print_fact("Causes", by_cause_text(waiting, "eligible"));
  print_fact("Table", fmt::format("version {}; nodes read {} ago, the queue {} ago",
                                  cluster.at("table_version").dump(), field("nodes_age_s"),
                                  field("queue_age_s")));
}

void print_health(const Json& status) {
  if (status.at("healthy").get<bool>()) print_fact("Health", "ok", Style::good);
  if (status.at("cluster").is_null()) {
    print_fact("Problem", "the cluster has not been read yet, so jobs go by the site's own rule",
               Style::bad);
  } else if (status.at("stale").get<bool>()) {
    print_fact("Problem", "the table is stale, so jobs go by the site's own rule", Style::bad);
  }
  for (const Json& problem : status.at("problems")) {
    if (problem.at("part") == "polling") {
      print_fact("Slowed", shown_field(problem, "text"), Style::caution);
      continue;
    }
    print_fact(
        "Problem",
        fmt::format("{}, for {}: {}", shown_field(problem, "part"),
                    time_since(status, problem.at("since_at")), shown_field(problem, "text")),
        Style::bad);
  }
  constexpr std::size_t max_warnings = 3;
  const Json& warnings = status.at("warnings");
  for (std::size_t at = warnings.size() - std::min(warnings.size(), max_warnings);
       at < warnings.size(); ++at) {
    const std::string text = warnings[at].at("text");
    const bool is_present = std::ranges::any_of(status.at("problems"), [&](const Json& problem) {
      return text.starts_with(shown_field(problem, "part") + ":") || problem.at("text") == text;
    });
    if (is_present) continue;
    print_fact("Earlier", time_since(status, warnings[at].at("at")) + " ago: " + text, Style::dim);
  }
}

}  // namespace

int run_status(const Invocation& invocation) {
  const Json status = ask(invocation);
  if (!invocation.for_people()) {
    print_document(status, invocation.format);
    return 0;
  }
  print_fact("sjpd",
             fmt::format("{}, pid {}, up {}", shown_field(status, "version"),
                         status.at("pid").dump(), time_since(status, status.at("started_at"))));
  if (!status.at("demo_speed").is_null()) {
    print_fact("Demo", "a simulated cluster and a synthetic workload, at " +
                           shortest(status.at("demo_speed")) + " times real time");
  }
  print_fact("Mode", mode_text(status));
  print_states(status);
  if (!status.at("cluster").is_null()) print_cluster(status.at("cluster"));
  if (status.at("mode") == "enforce") print_fact("Guard", shown_field(status, "guard"));
  print_health(status);
  return 0;
}

}  // namespace sjp
