#include "apps/sjpd/daemon/daemon.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <future>

#include "apps/sjpd/daemon/help_desk.hpp"
#include "io/terminal/command.hpp"
#include "io/terminal/program.hpp"
#include "sim/lab/workloads/synthetic.hpp"

namespace sjp {
namespace {

HelpDesk::Scontrol scontrol_of(const DaemonOptions& options) {
  // A stop of the daemon waits for the call.
  constexpr Seconds longest_call_s = 5;
  if (options.demo)
    return [](const std::string&) { return std::string(conf_of(WorkloadKind::slim_fat)); };
  return [](const std::string& what) {
    return command_output({"scontrol", "show", what}, {.timeout_s = longest_call_s});
  };
}

}  // namespace

bool Daemon::DisableFile::is_on(const std::string& disable_file) {
  return access(disable_file.c_str(), F_OK) == 0;
}

Daemon::Daemon(const DaemonOptions& options)
    : options_(options),
      configuration_(options),
      folder_(configuration_.in_force().general, options.demo),
      backend_(options.demo ? demo_backend(options.speed) : slurm_backend(folder_.table_path())),
      table_(*backend_),
      latest_({.started_at = backend_->now(),
               .settings = std::make_shared<Settings>(configuration_.in_force())}),
      records_(configuration_.in_force().general, *backend_, latest_,
               !options.once && !options.undo),
      help_desk_(std::make_shared<HelpDesk>(scontrol_of(options))) {
  if (const auto mode = folder_.mode(); mode && !options.mode) configuration_.set_mode(*mode);
}

void Daemon::start() {
  const Settings settings = configuration_.in_force();
  for (const std::string& warning : configuration_.warnings()) {
    records_.note({.is_warning = true, .text = warning});
  }
  // What a killed daemon left must not steer jobs while they are being taken back.
  if (options_.undo && !options_.dry_run) unlink(folder_.table_path().c_str());
  backend_->begin(settings, records_);
  const bool paused = options_.undo || folder_.paused();
  note(options_.undo ? "undo, by sjpd --undo"
                     : fmt::format("sjpd {} starts in {} mode{}{}", version(),
                                   to_string(settings.general.mode), paused ? ", paused" : "",
                                   options_.dry_run ? ", as a dry run" : ""));
  graph_.emplace(Ports{.controller = backend_->controller(),
                       .calendar = *backend_,
                       .table = options_.undo ? nullptr : &table_,
                       .journal = &records_,
                       .disable = &disable_,
                       .status = &latest_},
                 settings,
                 GraphOptions{.speed = options_.demo ? options_.speed : 1,
                              .dry_run = options_.dry_run,
                              .start_paused = paused,
                              .only_on_command = options_.once || options_.undo});
}

CommandResult Daemon::stop() {
  table_.open = !options_.once;
  if (!options_.once && !options_.undo) folder_.keep_mode(std::nullopt);
  return graph_->stop();
}

Configuration Daemon::configuration() const {
  const std::scoped_lock lock(mutex_);
  return configuration_;
}

RequestContext Daemon::context() const {
  const Configuration present = configuration();
  return {.status = latest_.latest(),
          .now = backend_->now(),
          .config_path = present.path(),
          .mode_source = present.mode_source(),
          .demo_speed = options_.demo ? options_.speed : 0,
          .help_desk = help_desk_};
}

void Daemon::put_in_force(const Configuration& configuration) {
  {
    const std::scoped_lock lock(mutex_);
    configuration_ = configuration;
  }
  const Settings settings = configuration.in_force();
  graph_->set_settings(settings);
  folder_.keep_mode(configuration.chosen_mode());
  records_.set_keep_days(settings.general.keep_days);
  latest_.await([&](const Status& status) {
    return *status.settings == settings &&
           (!status.table.site || status.paused || status.table.site->settings == settings);
  });
}

void Daemon::set_mode(Mode mode, const std::string& who) {
  const std::scoped_lock lock(ordering_);
  Configuration changed = configuration();
  changed.set_mode(mode);
  put_in_force(changed);
  note(fmt::format("mode set to {} by {}", to_string(mode), who));
}

void Daemon::set_paused(bool paused, const std::string& who) {
  const std::scoped_lock lock(ordering_);
  graph_->set_paused(paused);
  folder_.keep_paused(paused);
  latest_.await([&](const Status& status) {
    const Mode hook_mode = paused ? Mode::observe : status.settings->general.mode;
    return status.paused == paused &&
           (!status.table.site || status.table.site->settings.general.mode == hook_mode);
  });
  note((paused ? "paused by " : "resumed by ") + who);
}

Names Daemon::reload(const std::string& who) {
  const std::scoped_lock lock(ordering_);
  Configuration fresh = configuration();
  try {
    fresh.reload();
  } catch (const Error& error) {
    const std::string text = std::string(error.what()) + "; the old settings stay";
    latest_.set_problem(Part::settings, text, backend_->now());
    records_.note({.is_warning = true, .text = text});
    throw Error(text);
  }
  latest_.set_problem(Part::settings, "", 0);
  put_in_force(fresh);
  note(fmt::format("settings reloaded by {}; the mode is {}", who,
                   to_string(fresh.in_force().general.mode)));
  for (const std::string& warning : fresh.warnings()) {
    records_.note({.is_warning = true, .text = warning});
  }
  return fresh.warnings();
}

CommandResult Daemon::order(const std::function<void(Graph&, Reply)>& command) {
  const auto promise = std::make_shared<std::promise<CommandResult>>();
  std::future<CommandResult> reply = promise->get_future();
  command(*graph_, [promise](CommandResult result) { promise->set_value(std::move(result)); });
  return reply.get();
}

}  // namespace sjp
