#include "apps/sjpd/service.hpp"

#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "apps/sjpd/commands/commands.hpp"
#include "apps/sjpd/http/pages.hpp"
#include "io/terminal/program.hpp"
#include "model/util/format.hpp"

namespace sjp {
namespace {

/// The actors' stop takes 80 s at most. This is for a disk that hangs.
constexpr unsigned stop_deadline_s = 85;

/// Blocked before any thread starts, so that they reach `serve` alone.
sigset_t hold_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, number);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

[[noreturn]] void end_with(const std::function<void()>& last_step) {
  std::_Exit(run_main("sjpd", [&] {
    last_step();
    return 0;
  }));
}

void run_one_order(Daemon& daemon, const DaemonOptions& options) {
  const CommandResult result = daemon.order([&](Graph& graph, Reply reply) {
    if (options.after_crash) return graph.undo_after_crash(std::move(reply));
    options.undo ? graph.undo(std::move(reply)) : graph.cycle(std::move(reply));
  });
  // A stop would only wait for the same controller again.
  if (!result.error.empty() && result.applied + result.failed == 0) throw Error(result.error);
  const CommandResult last = daemon.stop();
  std::cout << result_text(result, options.json) << '\n';
  if (!last.error.empty()) throw Error(last.error);
}

void reload(Daemon& daemon) {
  sd_notify(0, "RELOADING=1");
  try {
    daemon.reload("SIGHUP");
    sd_notify(0, "READY=1\nSTATUS=");
  } catch (const Error& error) {
    sd_notifyf(0, "READY=1\nSTATUS=%s", error.what());
  }
}

void serve(Daemon& daemon, const sigset_t& signals) {
  // A demo without a file has nothing to reload, and ends with its terminal.
  const bool reloads = daemon.context().demo_speed == 0 || !daemon.context().config_path.empty();
  sd_notify(0, "READY=1");
  for (std::int64_t heartbeats = 0;;) {
    const timespec second{.tv_sec = 1};
    const int signal = sigtimedwait(&signals, nullptr, &second);
    if (signal == SIGHUP && reloads) {
      reload(daemon);
    } else if (signal > 0) {
      break;
    }
    // The actors beat even while the controller hangs, so silence means that we are stuck.
    if (std::exchange(heartbeats, daemon.heartbeats()) != heartbeats) sd_notify(0, "WATCHDOG=1");
  }
  sd_notify(0, "STOPPING=1");
  alarm(stop_deadline_s);
  const CommandResult result = daemon.stop();
  daemon.note("sjpd stops, having taken back " + counted(result.applied, "change") +
              (result.error.empty()
                   ? ""
                   : "; sjpctl undo or the next start does the rest: " + result.error));
}

std::unique_ptr<http::Server> listen(Daemon& daemon, const DaemonOptions& options) {
  const auto server_on = [&](const std::string& address) {
    return std::make_unique<http::Server>(
        http::parse_address(address), options.allowed_hosts,
        [&daemon, moments = Moments()](const http::Target& target) mutable {
          return page_for(daemon.context(), moments, target);
        });
  };
  if (!options.listen.empty()) return server_on(options.listen);
  if (!options.demo) return nullptr;
  try {
    return server_on("9464");
  } catch (const Error&) {
    return server_on("0");
  }
}

void welcome(const DaemonOptions& options, const std::string& state_dir, const http::Server& web) {
  const std::string url = "http://" + to_string(web.address()) + "/";
  if (!options.demo) {
    std::cerr << "the live view is at " + url + ", and the metrics at " + url + "metrics\n";
    return;
  }
  const std::string flag =
      state_dir == control::demo_state_dir() ? "--demo" : "--state-dir " + state_dir;
  std::cout << "A simulated cluster with a synthetic workload, at " << shortest(options.speed)
            << " times real time. Ctrl-C ends it.\n  Watch it:  " << url << "\n  Ask it:    sjpctl "
            << flag << " status      (or nodes, pins, log, explain JOB, report)\n"
            << std::flush;
}

}  // namespace

void run_service(const DaemonOptions& options) {
  // slurmctld must be able to read the table, whatever shell started us.
  umask(022);
  for (const int number : {SIGPIPE, SIGXFSZ}) (void)std::signal(number, SIG_IGN);
  const sigset_t signals = hold_signals();
  // Wrong usage shows before anything is touched.
  if (!options.listen.empty()) (void)http::parse_address(options.listen);

  Daemon daemon(options);
  if (options.after_crash && daemon.configuration().in_force().general.mode == Mode::observe) {
    end_with([] {});
  }
  if (options.once || options.undo) {
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    daemon.start();
    end_with([&] { run_one_order(daemon, options); });
  }

  // Both servers bind before the actors start, so that a start that fails has changed nothing.
  const std::string state_dir = daemon.context().settings().general.state_dir;
  const std::string socket_path = control::socket_path(state_dir);
  const std::unique_ptr<http::Server> web = listen(daemon, options);
  control::Server socket(socket_path, control_service(daemon));
  daemon.start();
  socket.start();
  if (web) welcome(options, state_dir, *web);
  end_with([&] {
    serve(daemon, signals);
    unlink(socket_path.c_str());
  });
}

}  // namespace sjp
