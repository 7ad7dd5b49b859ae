// One run of sjpctl: what was asked, and the daemon to ask.
#pragma once

#include <chrono>

#include "io/control/protocol.hpp"
#include "io/terminal/text_table.hpp"
#include "model/settings/settings.hpp"

namespace sjp {

/// Empty means not given.
struct Invocation {
  std::string config;
  std::string state_dir;
  bool demo = false;
  OutputFormat format = OutputFormat::aligned;

  std::string command;
  Names arguments;
  std::string since;
  std::string until;
  std::int64_t lines = 50;
  std::string sacct;
  std::string sacct_format;
  std::string journal;
  /// False under `report --no-replay`.
  bool replays = true;

  [[nodiscard]] bool for_people() const { return format == OutputFormat::aligned; }
};

/// Finds the daemon's socket, and asks. Throws `control::NoDaemon` if none listens.
[[nodiscard]] Json ask(const Invocation& invocation, const control::Call& call);
/// The same, for the invocation's own command and arguments.
[[nodiscard]] Json ask(const Invocation& invocation);

/// sjpd or sjpsim. The one beside this program is of the same version.
[[nodiscard]] std::string sibling_program(const std::string& name);

struct JournalPlace {
  std::string path;
  /// On the daemon's calendar, which in a demo runs ahead.
  Time now = 0;
  bool is_demo = false;
  /// The running daemon's file of settings, if it has one.
  std::string config;
};

/// `--journal`, else the running daemon's, else the one in the settings.
[[nodiscard]] JournalPlace find_journal(const Invocation& invocation);

}  // namespace sjp
