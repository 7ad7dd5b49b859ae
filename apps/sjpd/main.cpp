#include <CLI/CLI.hpp>
#include <iostream>

#include "apps/sjpd/service.hpp"
#include "io/slurm/slurm.hpp"
#include "io/terminal/program.hpp"

namespace sjp {
namespace {

constexpr const char* examples = R"(Examples:
  sjpd --demo                     try it on a simulated cluster, with no Slurm and no root
  sjpd --check-config             check /etc/sjp/sjp.toml before a reload
  sjpd --listen 127.0.0.1:9464    run, with metrics and the live view
  sjpd --mode enforce --dry-run   journal what it would change, and change nothing
  sjpd --undo                     take back every change to pending jobs

sjpctl asks and steers a running sjpd. See sjpd(8).)";

struct Flags {
  DaemonOptions options;
  std::string mode;
  bool print_config = false;
  bool check_config = false;
};

void declare(CLI::App& app, Flags& flags) {
  DaemonOptions& options = flags.options;
  app.footer(examples);
  app.set_version_flag("--version",
                       "sjpd " + std::string(version()) + " (libslurm " + libslurm_version() + ")");
  app.add_option("-c,--config", options.config, "Settings; else $SJP_CONFIG or /etc/sjp/sjp.toml")
      ->option_text("FILE");
  app.add_option("--mode", flags.mode, "observe, advise or enforce, in place of the file's")
      ->option_text("MODE");
  app.add_option("--state-dir", options.state_dir, "Where the table and the socket lie")
      ->option_text("DIR");
  app.add_flag("--dry-run", options.dry_run, "Decide and journal, but change nothing");
  auto* once = app.add_flag("--once", options.once, "Look and act once, without pins, and end");
  auto* undo = app.add_flag("--undo", options.undo, "Take back every change to pending jobs");
  auto* after_crash =
      app.add_flag("--after-crash", options.after_crash, "For the unit: --undo, unless observing");
  app.add_flag("--json", options.json, "Print the result of --once or --undo as JSON");
  auto* listen =
      app.add_option("--listen", options.listen, "Serve the live view and /metrics; off by default")
          ->option_text("[HOST:]PORT");
  app.add_option("--allow-host", options.allowed_hosts, "One more name that --listen answers to")
      ->option_text("NAME");
  auto* demo = app.add_flag("--demo", options.demo, "Run over a simulated cluster");
  app.add_option("--speed", options.speed, "How many times faster the demo's clock runs (60)")
      ->option_text("N")
      ->needs(demo);
  app.add_flag("--print-config", flags.print_config, "Print the settings in force, and end");
  app.add_flag("--check-config", flags.check_config, "Check the settings, and end");
  undo->excludes(once, demo, listen);
  once->excludes(demo, listen);
  after_crash->excludes(once, demo);
}

int run(int argc, char** argv) {
  CLI::App app("Packs Slurm jobs so that less of a cluster is stranded.", "sjpd");
  Flags flags;
  declare(app, flags);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& asked) {
    return app.exit(asked);
  } catch (const CLI::ParseError& error) {
    throw UsageError(std::string(error.what()) + "; see sjpd --help");
  }
  if (app.count("--mode") > 0) flags.options.mode = mode_named(flags.mode);
  flags.options.undo |= flags.options.after_crash;
  const bool speed_is_sane = flags.options.speed >= 1 && flags.options.speed <= 1000;
  if (!speed_is_sane) {
    throw UsageError("--speed must be from 1 to 1000");
  }
  if (!flags.print_config && !flags.check_config) run_service(flags.options);

  const Configuration configuration(flags.options);
  for (const std::string& warning : configuration.warnings()) print_warning(warning);
  if (flags.print_config) {
    std::cout << settings_toml(configuration.in_force());
  } else if (configuration.path().empty()) {
    std::cout << "There is no " << default_settings_path << "; the defaults apply.\n";
  } else {
    std::cout << configuration.path() << " is valid.\n";
  }
  return 0;
}

}  // namespace
}  // namespace sjp

int main(int argc, char** argv) {
  return sjp::run_main("sjpd", [&] { return sjp::run(argc, argv); });
}
