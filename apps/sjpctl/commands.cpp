#include "apps/sjpctl/commands.hpp"

#include <unistd.h>

#include <array>
#include <iostream>
#include <nlohmann/json.hpp>

#include "apps/sjpctl/printing.hpp"
#include "io/control/client.hpp"
#include "io/terminal/program.hpp"

namespace sjp {
namespace {

int run_nodes(const Invocation& invocation) {
  print_rows(ask(invocation), invocation.format,
             {"node", "state", "managed", "cpus", "allocated_cpus", "free_cpus", "mem_mb",
              "free_mem_mb", "usable_cpus", "stranded_cpus", "partitions"});
  return 0;
}

int run_table(const Invocation& invocation) {
  print_rows(ask(invocation), invocation.format,
             {"mb_per_cpu", "cpus", "typical_cpus", "typical_mem_mb", "room", "allowed", "costs"});
  return 0;
}

int run_document(const Invocation& invocation) {
  print_document(ask(invocation), invocation.format);
  return 0;
}

int run_pins(const Invocation& invocation) {
  const Json pins = ask(invocation);
  if (pins.empty() && invocation.for_people()) {
    print_line("No pending job is pinned.");
  } else {
    print_rows(
        pins, invocation.format,
        {"job", "pin", "user", "cpus", "mem_mb", "waited_s", "waits_for_room", "from", "reason"});
  }
  return 0;
}

int run_init(const Invocation& invocation) {
  const Json file = ask(invocation);
  if (invocation.for_people()) {
    std::cout << file.at("toml").get<std::string>();
  } else {
    print_document(file, invocation.format);
  }
  return 0;
}

int run_order(const Invocation& invocation) {
  const Json result = ask(invocation);
  if (invocation.for_people()) {
    print_line(shown_field(result, "text"));
  } else {
    print_document(result, invocation.format);
  }
  for (const std::string& warning : result.value("warnings", Names{})) print_warning(warning);
  return 0;
}

/// Only sjpd links libslurm.
[[noreturn]] void become_sjpd_undo(const Invocation& invocation) {
  Names words = {"sjpd", "--undo"};
  if (!invocation.config.empty()) words.insert(words.end(), {"-c", invocation.config});
  if (!invocation.state_dir.empty()) {
    words.insert(words.end(), {"--state-dir", invocation.state_dir});
  }
  if (invocation.format == OutputFormat::json) words.emplace_back("--json");
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });

  std::cerr << "sjpd is not running, so this runs sjpd --undo\n";
  execvp(sibling_program("sjpd").c_str(), argv.data());
  throw Error("cannot run sjpd: " + std::generic_category().message(errno));
}

int run_undo(const Invocation& invocation) {
  try {
    return run_order(invocation);
  } catch (const control::NoDaemon&) {
    if (invocation.demo) throw;
    become_sjpd_undo(invocation);
  }
}

constexpr const char* looking = "Looking";
constexpr const char* steering = "Steering (root and sjpd's user)";
constexpr const char* history = "From the journal (root and sjpd's user)";

constexpr auto all_commands = std::to_array<Command>({
    {looking, "status", Takes::nothing, run_status, "What sjpd is doing, and what is wrong"},
    {looking, "nodes", Takes::nothing, run_nodes, "Each node's free, usable and stranded CPUs"},
    {looking, "table", Takes::nothing, run_table, "The partitions that suit each size of job now"},
    {looking, "pins", Takes::nothing, run_pins, "Pending jobs that sjp has pinned to a node"},
    {looking, "loans", Takes::script, run_loans, "Who holds loans, and why capped jobs get none"},
    {looking, "explain", Takes::job, run_explain, "Why a job waits or waited, and what sjp did"},
    {looking, "forecast", Takes::job_and_changes, run_forecast,
     "When pending jobs should start, and what a change would do"},
    {looking, "place", Takes::passed_on, run_place,
     "Where and when a job with these sbatch flags would start"},
    {looking, "stats", Takes::nothing, run_document, "Calls to the controller, and counts"},
    {history, "log", Takes::log_flags, run_log, "What sjp did, oldest first"},
    {history, "report", Takes::report_flags, run_report,
     "What sjp did in a period, and what followed"},
    {history, "fit", Takes::fit_flags, run_fit, "Fit the demand mix to the site's jobs"},
    {steering, "init", Takes::nothing, run_init,
     "Print an sjp.toml to start from, for this cluster"},
    {steering, "doctor", Takes::nothing, run_doctor, "Check the set-up, and say how to fix it"},
    {steering, "mode", Takes::mode, run_order, "Switch to observe, advise or enforce"},
    {steering, "pause", Takes::nothing, run_order, "Leave new jobs to the site's own rule"},
    {steering, "resume", Takes::nothing, run_order, "End a pause"},
    {steering, "reload", Takes::nothing, run_order, "Read sjp.toml again"},
    {steering, "set", Takes::settings, run_set, "Change settings in sjp.toml, and reload"},
    {steering, "recheck", Takes::nothing, run_order, "Decide afresh for waiting jobs now"},
    {steering, "release", Takes::job, run_order, "Take sjp's pin off a job"},
    {steering, "evacuate", Takes::places, run_order, "Take sjp's jobs off partitions or nodes"},
    {steering, "undo", Takes::nothing, run_undo, "Take back every change to pending jobs"},
});

}  // namespace

std::span<const Command> commands() { return all_commands; }

}  // namespace sjp
