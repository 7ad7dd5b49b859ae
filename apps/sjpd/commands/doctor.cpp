#include "apps/sjpd/commands/doctor.hpp"

#include <fmt/core.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "apps/sjpd/commands/loans.hpp"
#include "model/lending/terms.hpp"
#include "model/placement/filter/filter.hpp"
#include "model/placement/place.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

std::string script_path(const SlurmFacts& facts) {
  return std::filesystem::path(facts.conf_path).replace_filename("job_submit.lua");
}

/// Without its one-line comments, in which a call does nothing.
std::optional<std::string> read_script(const std::string& path) {
  std::ifstream file(path);
  if (!file) return std::nullopt;
  std::string code;
  for (std::string line; std::getline(file, line);) code += line.substr(0, line.find("--")) + '\n';
  return code;
}

bool calls(const std::optional<std::string>& script, std::string_view function) {
  return script && script->find(function) != std::string::npos;
}

/// Observe mode needs neither the hook nor the right to write.
Verdict needed_to_act(const RequestContext& context) {
  return context.settings().general.mode == Mode::observe ? Verdict::warning : Verdict::failure;
}

std::string fix_for(Part part) {
  switch (part) {
    case Part::controller:
      return "Try scontrol ping. sjpd recovers by itself.";
    case Part::polling:
      return "See sjpctl stats. If the hook declines, raise pin.max_age.";
    case Part::table:
    case Part::journal:
    case Part::logs:
      return "Free some space there, or let sjpd's user write there. sjpd recovers by itself.";
    case Part::settings:
      return "Fix the file, then run sjpctl reload.";
    case Part::updates:
      return "See sjpctl log and slurmctld's log. sjpd tries again by itself.";
    case Part::refusals:
      return "See that slurm_job_modify lets sjpd's user change jobs.";
    case Part::backlog:
      return "Raise general.max_updates_per_minute, or turn wait pins off.";
    case Part::guard:
      return "In slurm_job_modify, return sjp.modify(job_desc, job_rec, modify_uid).";
    case Part::lending:
      return "Read what sjpctl loans setup prints, and run it with sh.";
    case Part::pulse:
      return "See that slurmdbd runs, and that sjpd's user may change a QOS. sjpd tries again.";
    case Part::leftovers:
      return "Run sjpctl undo.";
    case Part::idle:
      return "sjpctl undo frees the job. Please report what sjpctl explain says of it.";
  }
  return {};
}

Finding libslurm_finding(const SlurmFacts& facts) {
  const auto release = [](const std::string& version) {
    return version.substr(0, version.find('.', version.find('.') + 1));
  };
  const std::string text =
      "built for " + libslurm_version() + "; the controller is " + facts.controller_version;
  if (release(libslurm_version()) == release(facts.controller_version)) {
    return {"libslurm", Verdict::ok, text};
  }
  return {"libslurm", Verdict::warning, text,
          "Build sjp against the controller's Slurm (SLURM_ROOT)."};
}

Finding rights_finding(const RequestContext& context, const SlurmFacts& facts) {
  if (facts.may_update) return {"rights", Verdict::ok, "sjpd's user may update jobs"};
  return {"rights", needed_to_act(context), "sjpd's user may not update jobs",
          "Run sjpd as " + facts.slurm_user + ": set User= with systemctl edit sjpd."};
}

Finding privacy_finding(const RequestContext& context, const SlurmFacts& facts) {
  if (facts.private_data.empty())
    return {"PrivateData", Verdict::ok, "hides nothing that sjpd reads"};
  const std::string hidden = join(facts.private_data, ", ");
  if (!facts.may_update) {
    return {"PrivateData", Verdict::failure, "hides " + hidden + " from sjpd",
            "Run sjpd as " + facts.slurm_user + "."};
  }
  if (!context.settings().general.show_names)
    return {"PrivateData", Verdict::ok, "hides " + hidden + " from users, and so does sjp"};
  return {"PrivateData", Verdict::note,
          "hides " + hidden + " from users, but show_names opens the live view",
          "Leave --listen off, or put it behind a proxy that asks for a login."};
}

Finding lua_finding(const RequestContext& context, const SlurmFacts& facts) {
  const std::string folders = join(facts.plugin_dirs, ":");
  if (contains(facts.job_submit_plugins, "lua") || facts.has_lua_plugin == true)
    return {"Lua", Verdict::ok, "Slurm has the plugin job_submit/lua"};
  if (!facts.has_lua_plugin.has_value()) {
    return {"Lua", Verdict::note, "sjpd cannot see the controller's PluginDir, " + folders,
            "Add lua to JobSubmitPlugins only if job_submit_lua.so is there, or slurmctld will not "
            "start."};
  }
  return {"Lua", needed_to_act(context),
          "Slurm was built without it: " + folders + " has no job_submit_lua.so",
          "Do not add lua to JobSubmitPlugins: slurmctld would not start. Install lua-devel or "
          "liblua5.4-dev, and build Slurm again. Until then sjpd can only observe."};
}

Finding plugin_finding(const RequestContext& context, const SlurmFacts& facts,
                       const std::optional<std::string>& script) {
  const char* const check = "job_submit";
  if (!contains(facts.job_submit_plugins, "lua")) {
    return {check, needed_to_act(context), "JobSubmitPlugins lacks lua, so no job is placed",
            "Install job_submit.lua, add lua to JobSubmitPlugins, and restart slurmctld."};
  }
  if (!script) {
    return {check, Verdict::note, "sjpd cannot read " + script_path(facts),
            "Check by eye that it calls sjp.place and sjp.modify."};
  }
  if (calls(script, "sjp.place"))
    return {check, Verdict::ok, script_path(facts) + " calls sjp.place"};
  return {check, Verdict::warning, script_path(facts) + " does not call sjp.place itself",
          "Add the lines of the example job_submit.lua that lies beside sjp.lua."};
}

Finding guard_finding(const RequestContext& context, const std::optional<std::string>& script) {
  if (context.status.guard == GuardState::live)
    return {"guard", Verdict::ok, "sjp.modify was seen to run"};
  if (context.status.guard == GuardState::absent) {
    return {"guard", Verdict::warning,
            "sjp.modify did not run, so sjpd pins and lends no queued job", fix_for(Part::guard)};
  }
  if (calls(script, "sjp.modify")) {
    return {"guard", Verdict::ok,
            "sjp.modify is in the script; sjpd tests it before it pins a queued job"};
  }
  return {"guard", Verdict::warning,
          "found no call of sjp.modify, so after a reload of the script it waits for a submission",
          fix_for(Part::guard)};
}

Finding backfill_finding(const SlurmFacts& facts) {
  const char* const check = "bf_one_resv_per_job";
  if (!facts.scheduler_type.ends_with("backfill")) return {check, Verdict::ok, "backfill is off"};
  if (contains(facts.scheduler_parameters, check)) return {check, Verdict::ok, "set"};
  return {check, Verdict::note,
          "not set, so a waiting job reserves nodes in each of its partitions",
          "Try it first: sjpsim --set bf_one_resv_per_job. Then add it to SchedulerParameters."};
}

Finding partitions_finding(const Site& site) {
  Names managed;
  for (std::size_t at = 0; at < site.partitions.size(); ++at) {
    if (site.partitions[at].managed) managed.push_back(site.cluster.partitions[at].name);
  }
  if (!managed.empty()) return {"partitions", Verdict::ok, "sjp manages " + join(managed, ", ")};
  return {"partitions", Verdict::failure, "sjp manages none", "Look at [topology] in sjp.toml."};
}

Finding part_limits_finding(const Cluster& cluster) {
  if (cluster.enforce_part_limits == EnforcePartLimits::no)
    return {"EnforcePartLimits", Verdict::ok, "NO"};
  const char* const value = cluster.enforce_part_limits == EnforcePartLimits::all ? "ALL" : "ANY";
  return {"EnforcePartLimits", Verdict::note,
          std::string(value) + ": one wrong partition could get a job rejected; sjp offers none",
          "sjpd sees a change of accounts or QOS within a minute; sjpctl pause covers that gap."};
}

Finding associations_finding(const Accounting& accounting) {
  std::set<std::string> users;
  for (const Association& association : accounting.associations) {
    if (!association.partition.empty()) users.insert(association.user);
  }
  if (users.empty()) return {"associations", Verdict::ok, "none is tied to a partition"};
  return {"associations", Verdict::note,
          "sjp adds no partition to the jobs of " + counted(std::ssize(users), "user") +
              " whose associations are tied to one",
          "To have them packed, use AllowAccounts in place of Partition= in sacctmgr."};
}

Finding accrual_finding(const Site& site) {
  const auto caps = [](const auto& holder) { return holder.limits.caps_accrual(); };
  const auto limits = std::ranges::count_if(site.accounting.qos, caps) +
                      std::ranges::count_if(site.accounting.associations, caps);
  if (limits == 0 || !site.cluster.weighs_age) {
    return {"accrue limits", Verdict::ok, "a move costs no job its age"};
  }
  return {"accrue limits", Verdict::note,
          "jobs under " + counted(limits, "such limit") + " would lose their age, so are not moved",
          "To have them moved, clear MaxJobsAccrue and GrpJobsAccrue."};
}

Finding preemption_finding(const Site& site) {
  if (site.cluster.preempt_type.empty()) return {"preemption", Verdict::ok, "off"};
  return {"preemption", Verdict::note,
          site.cluster.preempt_type +
              ": sjp offers no partition where a job's risk differs, and pins no job to wait",
          "If such partitions are alike to you, name them in topology.batch_partitions."};
}

std::vector<Finding> alternatives_findings(const Site& site) {
  std::vector<Finding> findings;
  const auto find = [&](const std::string& name) -> const Partition* {
    const auto index = site.cluster.find_partition(name);
    if (index && site.partitions[*index].managed) return &site.cluster.partitions[*index];
    findings.push_back({"alternatives", Verdict::warning,
                        quoted_text(name) + (index ? " is not managed" : " is no partition"),
                        "Look at [topology] in sjp.toml."});
    return nullptr;
  };
  for (const Alternative& alternative : site.settings.topology.alternatives) {
    std::vector<const Partition*> homes;
    std::ranges::transform(alternative.from, std::back_inserter(homes), find);
    std::erase(homes, nullptr);
    for (const std::string& name : alternative.to) {
      const Partition* const other = find(name);
      for (const Partition* home : homes) {
        const std::string_view unlike =
            other != nullptr ? how_unlike(site.cluster, *home, *other) : "";
        if (unlike.empty()) continue;
        findings.push_back(
            {"alternatives", Verdict::note,
             fmt::format("{} is offered to the jobs of {}, though {}", name, home->name, unlike),
             "Tell your users, or take it out."});
      }
    }
  }
  return findings;
}

/// By the QOS as they are now, since an administrator asks just after making them.
std::vector<Finding> lending_findings(const RequestContext& context) {
  const auto site = make_site(context.settings(), cluster_now(context), accounting_now(context));
  const LoanTerms terms(*site);
  if (!terms.problem().empty())
    return {{"lending", Verdict::failure, terms.problem(), fix_for(Part::lending)}};
  Names borrowing;
  for (const Qos& qos : site->accounting.qos) {
    if (terms.of(qos.name).twin != nullptr) borrowing.push_back(qos.name);
  }
  std::vector<Finding> findings;
  const Twins twins(site->cluster, site->accounting, site->settings.limits);
  for (std::string& sentence : twins.why_some_cannot_borrow())
    findings.push_back({"lending", Verdict::note, std::move(sentence)});
  findings.insert(
      findings.begin(),
      borrowing.empty()
          ? Finding{"lending", Verdict::warning, "no QOS has caps that a loan could lift",
                    "See the table of limits in lending.md."}
          : Finding{"lending", Verdict::ok,
                    "the jobs of " + join(borrowing, ", ") + " may borrow"});
  return findings;
}

/// A hook that turns most jobs away for one reason is misconfigured more often than not.
std::optional<Finding> declines_finding(const Counters& counters) {
  constexpr std::int64_t enough_jobs = 5;
  std::map<std::string, std::int64_t> counts = counters.placements;
  for (const auto& [outcome, count] : counters.hypothetical_placements) counts[outcome] += count;
  std::int64_t all = 0;
  for (const auto& [outcome, count] : counts) all += count;
  const std::int64_t barred = counts[std::string(to_string(Decline::partition))];
  if (barred < enough_jobs || 2 * barred < all) return std::nullopt;
  return Finding{"declines", Verdict::warning,
                 fmt::format("{} of {} jobs had no partition that sjp may use", barred, all),
                 "sjpctl place, with such a job's flags, tells what bars each partition."};
}

}  // namespace

std::vector<Finding> daemon_findings(const RequestContext& context) {
  const Status& status = context.status;
  std::vector<Finding> findings = {
      {"sjpd", Verdict::ok,
       "runs in " + std::string(to_string(context.settings().general.mode)) + " mode"}};
  if (status.paused) findings.push_back({"sjpd", Verdict::note, "is paused", "Run sjpctl resume."});
  if (status.disabled) {
    findings.push_back({"sjpd", Verdict::note, "is disabled",
                        "Remove " + context.settings().general.disable_file + "."});
  }
  if (status.standby)
    findings.push_back({"sjpd", Verdict::ok, "stands by, as its controller does"});
  for (const auto& [part, problem] : status.problems) {
    // Each has a finding of its own.
    if (part == Part::guard || part == Part::lending) continue;
    findings.push_back({std::string(to_string(part)),
                        part == Part::polling ? Verdict::warning : Verdict::failure, problem.text,
                        fix_for(part)});
  }
  if (context.has_data() && context.is_stale()) {
    findings.push_back(
        {"table", Verdict::failure, "is stale, so the hook declines", fix_for(Part::controller)});
  }
  return findings;
}

std::vector<Finding> controller_findings(const RequestContext& context, const SlurmFacts& facts,
                                         const std::optional<std::string>& hook_script) {
  std::vector<Finding> findings = {lua_finding(context, facts), libslurm_finding(facts),
                                   rights_finding(context, facts), privacy_finding(context, facts)};
  // Without the plugin, the cures of these two would stop slurmctld.
  if (findings.front().verdict == Verdict::ok || !facts.has_lua_plugin.has_value()) {
    findings.push_back(plugin_finding(context, facts, hook_script));
    findings.push_back(guard_finding(context, hook_script));
  }
  findings.push_back(backfill_finding(facts));
  return findings;
}

std::vector<Finding> policy_findings(const RequestContext& context) {
  const Site& site = *context.status.table.site;
  std::vector<Finding> findings = {partitions_finding(site), part_limits_finding(site.cluster),
                                   associations_finding(site.accounting), accrual_finding(site),
                                   preemption_finding(site)};
  std::ranges::move(alternatives_findings(site), std::back_inserter(findings));
  if (auto finding = declines_finding(context.status.counters))
    findings.push_back(*std::move(finding));
  if (site.cluster.version > newest_tested_slurm) {
    findings.push_back({"release", Verdict::warning,
                        fmt::format("sjp was tested up to Slurm {}.{:02}, and cannot see what a "
                                    "later one lets jobs ask for",
                                    newest_tested_slurm.year, newest_tested_slurm.month),
                        "Upgrade sjp, or stay in observe mode."});
  }
  if (!site.cluster.counts_memory) {
    findings.push_back({"memory", Verdict::warning,
                        "Slurm does not count it, so there is little to pack",
                        "Set SelectTypeParameters=CR_Core_Memory."});
  }
  return findings;
}

Json doctor_view(const RequestContext& context) {
  Json rows = Json::array();
  append_findings(rows, daemon_findings(context));
  if (context.demo_speed == 0 && !context.status.problems.contains(Part::controller)) {
    try {
      const SlurmFacts facts = read_slurm_facts();
      append_findings(rows, controller_findings(context, facts, read_script(script_path(facts))));
      if (context.has_data() && context.settings().limits.mode == LimitsMode::flex)
        append_findings(rows, lending_findings(context));
    } catch (const Error& error) {
      append_findings(rows,
                      {{"controller", Verdict::failure, error.what(), fix_for(Part::controller)}});
    }
  }
  if (context.has_data()) append_findings(rows, policy_findings(context));
  return rows;
}

}  // namespace sjp
