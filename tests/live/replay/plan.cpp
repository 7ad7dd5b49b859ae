// replay_plan OUT SITE RULE CONFIG SCALE WORKLOAD: writes what `drive` needs to replay a site on
// the rig. SITE and CONFIG may be empty. Jobs ask for just what they would ask for in the
// simulator.
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "conf/settings_file.hpp"
#include "io/slurm_conf/slurm_conf.hpp"
#include "io/terminal/program.hpp"
#include "io/traces/sacct.hpp"
#include "io/traces/sacctmgr.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"
#include "sim/replay/router.hpp"
#include "sim/replay/users.hpp"
#include "tests/live/replay/workloads.hpp"

namespace sjp {
namespace {

namespace fs = std::filesystem;

/// Each node is a slurmd, and each running job three processes.
constexpr std::int64_t most_nodes = 64;
constexpr std::int64_t most_jobs = 20'000;

constexpr std::string_view busy_policy = R"(SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
PriorityType=priority/multifactor
PriorityMaxAge=1-0
PriorityWeightAge=10000
PriorityWeightFairshare=1000
)";

/// Only what decides the schedule is taken over: no host, path, program or plugin of the site's.
bool is_policy(const std::string& line) {
  const std::string lower = lower_case(trim(line));
  return std::ranges::any_of(
      std::array{"prioritytype", "priorityweight", "priorityflags", "prioritydecay", "prioritymax",
                 "prioritycalc", "priorityfavor", "priorityusage", "fairshare", "selecttype",
                 "schedulertype", "schedulerparam", "defmemper", "maxmemper", "enforcepartlimits",
                 "nodeset", "partitionname"},
      [&lower](const char* start) { return lower.starts_with(start); });
}

void write_machine(const fs::path& out, const SlurmConfText& text, const Cluster& cluster) {
  std::ofstream conf(out / "machine.conf");
  std::ofstream gres(out / "gres.conf");
  // Slurm's defaults, where the rig has its own.
  conf << "SchedulerParameters=bf_interval=30\nPriorityType=priority/basic\nPriorityWeightAge=0\n"
       << "DefMemPerCPU=0\nGresTypes=gpu\nAccountingStorageTRES=gres/gpu\n";
  for (const Node& node : cluster.nodes) {
    const Tres& has = node.capacity;
    conf << "NodeName=" << node.name << " Sockets=" << node.sockets
         << " CoresPerSocket=" << has.cpus / node.sockets / node.threads_per_core
         << " ThreadsPerCore=" << node.threads_per_core << " RealMemory=" << has.mem_mb
         << " Weight=" << node.weight;
    if (!node.features.empty()) conf << " Feature=" << join(node.features);
    if (has.gpus > 0) {
      conf << " Gres=gpu:" << has.gpus;
      gres << "NodeName=" << node.name << " Name=gpu File=/run/rig/gpu[1-" << has.gpus << "]\n";
    }
    conf << '\n';
  }
  for (const SlurmConfText::Line& line : text.lines) {
    if (is_policy(line.text)) conf << line.text << '\n';
  }
}

Names size_flags(const Request& request) {
  Names flags;
  const auto add = [&flags](const std::string& flag, std::int64_t value) {
    if (value != 0) flags.push_back(flag + std::to_string(value));
  };
  add("--ntasks=", request.tasks);
  add("--nodes=", request.min_nodes);
  add("--ntasks-per-node=", request.tasks_per_node);
  add("--gres=gpu:", request.gpus);
  if (request.memory) {
    flags.push_back((request.memory->per_cpu ? "--mem-per-cpu=" : "--mem=") +
                    std::to_string(request.memory->mb));
  }
  if (request.time_limit_s) flags.push_back("--time=" + slurm_duration_text(*request.time_limit_s));
  if (!request.constraint.empty()) flags.push_back("--constraint=" + request.constraint);
  if (request.exclusive) flags.emplace_back("--exclusive");
  return flags;
}

/// A line for each job: when it becomes eligible, its run time, and its flags, parted by tabs.
void write_jobs(const fs::path& out, const Scenario& scenario, PlacementKind rule,
                double time_scale) {
  const Trace& trace = *scenario.trace;
  engine::Engine engine(scenario.conf, engine::with_users_of(trace, scenario.accounting), {});
  engine::Router router(scenario, engine);
  std::vector<TraceJob> jobs = trace.jobs;
  std::ranges::stable_sort(jobs, {}, &TraceJob::eligible_at);
  std::ofstream file(out / "jobs");
  for (const TraceJob& job : jobs) {
    const Request request = router.request_of(job);
    Names partitions;
    for (const PartitionIndex partition : router.partitions(rule, job, request)) {
      partitions.push_back(scenario.conf.cluster.partitions[partition].name);
    }
    Names flags = size_flags(request);
    flags.push_back("--partition=" + join(partitions));
    // The name keeps the recorded partition, which accounting replaces with the one used.
    flags.push_back("--job-name=" + (job.partition == 0 ? "none" : trace.text(job.partition)));
    if (!request.account.empty()) flags.push_back("--account=" + request.account);
    if (scenario.accounting.find_qos(request.qos) != nullptr)
      flags.push_back("--qos=" + request.qos);
    const auto after_s = static_cast<double>(job.eligible_at - jobs.front().eligible_at);
    file << std::llround(after_s * time_scale) << '\t' << job.run_s << '\t' << join(flags, "\t")
         << '\n';
  }
}

void write_accounting(const fs::path& out, const Scenario& scenario) {
  std::set<std::string> accounts;
  for (const TraceJob& job : scenario.trace->jobs)
    accounts.insert(scenario.trace->text(job.account));
  accounts.erase("");
  std::ofstream(out / "accounts") << join({accounts.begin(), accounts.end()}) << '\n';
  std::ofstream file(out / "qos");
  for (const Qos& qos : scenario.accounting.qos) file << qos.name << ' ' << qos.priority << '\n';
}

void write_settings(const fs::path& out, Settings settings) {
  settings.general = {.mode = Mode::enforce,
                      .disable_file = "/run/rig/disable",
                      .log_file = "",
                      .text_log = "/run/rig/host/sjp.log",
                      .database = "/run/rig/host/sjp.db",
                      .max_updates_per_minute = settings.general.max_updates_per_minute};
  // The site's rule comes as -p, and must stand only when sjp declines.
  settings.policy.user_partitions = UserChoice::ignore;
  // On the sped-up clock every call seems as many times dearer, and polling backs off to match.
  settings.pin.max_age_s = std::max(settings.pin.max_age_s, 2 * minute_s);
  std::ofstream(out / "sjp.toml") << settings_toml(settings);
}

int plan(const fs::path& out, const fs::path& site, const std::string& rule,
         const std::string& config, double time_scale, const std::string& workload) {
  SlurmConfText text =
      load_slurm_conf(site.empty() ? "tests/live/machines/small.conf" : site / "slurm.conf");
  if (site.empty()) {
    std::ranges::copy(slurm_conf_from_string(busy_policy).lines, std::back_inserter(text.lines));
  }
  Scenario scenario{
      .trace = std::make_shared<const Trace>(site.empty() ? replay_workload(workload)
                                                          : read_sacct(site / "trace.sacct")),
      .conf = interpret_slurm_conf(text),
      .settings = config.empty() ? Settings() : read_settings(config).settings};
  Names ignored;
  if (!site.empty() && fs::exists(site / "qos.txt")) {
    scenario.accounting.qos = read_qos(site / "qos.txt", ignored);
  }
  const std::optional<PlacementKind> kind = parse_placement(rule);
  if (!kind || kind == PlacementKind::packer || kind == PlacementKind::pooled) {
    throw UsageError("--placement must be recorded, static or open");
  }
  if (std::ssize(scenario.conf.cluster.nodes) > most_nodes ||
      std::ssize(scenario.trace->jobs) > most_jobs) {
    throw Error("the rig takes " + counted(most_nodes, "node") + " and " +
                counted(most_jobs, "job") + " at most");
  }
  write_machine(out, text, scenario.conf.cluster);
  write_jobs(out, scenario, *kind, time_scale);
  write_accounting(out, scenario);
  write_settings(out, scenario.settings);
  return 0;
}

}  // namespace
}  // namespace sjp

int main(int argc, char** argv) {
  return sjp::run_main("replay", [&] {
    if (argc != 7) throw sjp::UsageError("usage: replay_plan OUT SITE RULE CONFIG SCALE WORKLOAD");
    return sjp::plan(argv[1], argv[2], argv[3], argv[4], std::stod(argv[5]), argv[6]);
  });
}
