#include <CLI/CLI.hpp>

#include "apps/sjpctl/commands.hpp"
#include "io/terminal/program.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr const char* examples = R"(Examples:
  sjpctl doctor                        is everything set up?
  sjpctl place -c 4 --mem=64G -t 2:00  where would this job go, and why?
  sjpctl explain 4711                  why did this one go there?
  sjpctl report --since 7d             what came of the last week?
  sjpctl nodes --parsable2             any result, for a script; or --json

See sjpctl(1), and sjpctl COMMAND --help.)";

/// They hold before a command and after it. After `place`, `-c` is sbatch's.
void declare_common(CLI::App& app, Invocation& invocation, bool has_short_config) {
  app.add_option(has_short_config ? "-c,--config" : "--config", invocation.config,
                 "Settings; else $SJP_CONFIG or /etc/sjp/sjp.toml")
      ->option_text("FILE");
  app.add_option("--state-dir", invocation.state_dir, "Where sjpd's socket lies")
      ->option_text("DIR");
  app.add_flag_callback("--demo", [&] { invocation.demo = true; }, "Ask your sjpd --demo");
  auto* json = app.add_flag_callback(
      "--json", [&] { invocation.format = OutputFormat::json; }, "Print JSON");
  app.add_flag_callback(
         "--parsable2", [&] { invocation.format = OutputFormat::parsable2; },
         "Print fields between |, under a header")
      ->excludes(json);
}

void declare_period(CLI::App& app, Invocation& invocation) {
  app.add_option("--since", invocation.since, "Such as 2025-03-01, yesterday, 12h or 7d")
      ->option_text("TIME");
  app.add_option("--until", invocation.until, "The same; by default now")->option_text("TIME");
  app.add_option("--journal", invocation.journal, "Read this journal")->option_text("FILE");
}

void declare_arguments(CLI::App& app, Takes takes, Invocation& invocation) {
  const auto positional = [&](const char* name, const char* help) {
    const auto keep = [&](const std::string& word) { invocation.arguments.push_back(word); };
    return app.add_option_function<std::string>(name, keep, help)->type_name("");
  };
  switch (takes) {
    case Takes::nothing:
      break;
    case Takes::job:
      positional("JOB", "Such as 39 or 39_4")->required();
      break;
    case Takes::places:
      positional("NAMES", "Partitions and nodes, such as old,n[1-4]")->required();
      break;
    case Takes::mode:
      positional("MODE", "observe, advise or enforce")->required();
      break;
    case Takes::settings:
      app.add_option("SETTINGS", invocation.arguments,
                     "Each as KEY=VALUE, such as limits.mode=flex")
          ->type_name("")
          ->required();
      break;
    case Takes::script:
      positional("SCRIPT",
                 "setup or remove: print the script that makes or removes the QOS for loans");
      break;
    case Takes::job_and_changes:
      positional("JOB", "Only this job");
      positional("--set", "Try a priority setting or scheduler parameter of slurm.conf")
          ->option_text("KEY=VALUE")
          ->trigger_on_parse();
      break;
    case Takes::passed_on:
      app.allow_extras();
      break;
    case Takes::log_flags:
      positional("JOB", "Only this job's lines");
      app.add_option("-n,--lines", invocation.lines, "Only the newest so many (50); 0 for all")
          ->option_text("N");
      declare_period(app, invocation);
      break;
    case Takes::report_flags:
      declare_period(app, invocation);
      app.add_flag_callback(
          "--no-replay", [&] { invocation.replays = false; }, "Do not work out what sjp saved");
      break;
    case Takes::fit_flags:
      declare_period(app, invocation);
      app.add_option("--sacct", invocation.sacct, "Read saved output of sacct")
          ->option_text("FILE")
          ->excludes("--journal");
      app.add_option("--sacct-format", invocation.sacct_format, "Its columns, if it has no header")
          ->option_text("LIST");
      break;
  }
}

std::string complaint(const CLI::App& app, const CLI::ParseError& error) {
  const Names unknown = app.remaining();
  if (!app.get_subcommands().empty()) {
    return std::string(error.what()) + "; see sjpctl " + app.get_subcommands().front()->get_name() +
           " --help";
  }
  if (unknown.empty() || unknown.front().starts_with('-')) {
    return std::string(error.what()) + "; see sjpctl --help";
  }
  Names names;
  for (const Command& command : commands()) names.emplace_back(command.name);
  return "no command " + quoted_text(unknown.front()) + "; the nearest is " +
         nearest_name(unknown.front(), names);
}

int run(int argc, char** argv) {
  CLI::App app("Asks and steers sjpd, the job packer for Slurm.", "sjpctl");
  Invocation invocation;
  app.set_version_flag("--version", "sjpctl " + std::string(version()));
  app.require_subcommand(0, 1);
  declare_common(app, invocation, true);
  for (const Command& command : commands()) {
    CLI::App& own = *app.add_subcommand(command.name, command.summary)->group(command.group);
    declare_arguments(own, command.takes, invocation);
    declare_common(own, invocation, command.takes != Takes::passed_on);
  }
  app.footer(examples);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& asked) {
    return app.exit(asked);
  } catch (const CLI::ParseError& error) {
    throw UsageError(complaint(app, error));
  }
  if (app.get_subcommands().empty()) {
    throw UsageError("name a command, such as status; see sjpctl --help");
  }
  const CLI::App& chosen = *app.get_subcommands().front();
  invocation.command = chosen.get_name();
  if (chosen.get_allow_extras()) invocation.arguments = chosen.remaining();
  return std::ranges::find(commands(), invocation.command, &Command::name)->run(invocation);
}

}  // namespace
}  // namespace sjp

int main(int argc, char** argv) {
  return sjp::run_main("sjpctl", [&] { return sjp::run(argc, argv); });
}
