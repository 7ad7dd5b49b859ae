#include "apps/sjpctl/invocation.hpp"

#include <sys/stat.h>
#include <unistd.h>
#include <filesystem>

#include <ctime>
#include <nlohmann/json.hpp>

#include "conf/settings_file.hpp"
#include "io/control/client.hpp"
#include "io/terminal/program.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

bool has_own_socket(const std::string& state_dir) {
  struct stat socket{};
  return stat(control::socket_path(state_dir).c_str(), &socket) == 0 && socket.st_uid == geteuid();
}

std::string find_state_dir(const Invocation& invocation) {
  if (!invocation.state_dir.empty()) return invocation.state_dir;
  if (invocation.demo) return control::demo_state_dir();
  LoadedSettings loaded;
  try {
    loaded = load_settings(invocation.config);
  } catch (const Error& error) {
    // A slip in the file must not keep anyone from pausing the daemon.
    const std::string& usual = loaded.settings.general.state_dir;
    if (!invocation.config.empty() || access(control::socket_path(usual).c_str(), F_OK) != 0) {
      throw Error(std::string(error.what()) + "; --state-dir reaches sjpd without the file");
    }
    print_warning(std::string(error.what()) + "; asking the sjpd in " + usual);
    return usual;
  }
  const std::string& state_dir = loaded.settings.general.state_dir;
  const bool is_set_up = !loaded.path.empty() || access(state_dir.c_str(), F_OK) == 0;
  return !is_set_up && has_own_socket(control::demo_state_dir()) ? control::demo_state_dir()
                                                                 : state_dir;
}

/// Commands that wait for the controller, or for the rate limit, take as long as those do.
std::chrono::seconds patience_for(const std::string& command) {
  if (command == "status") return std::chrono::seconds(10);
  const bool waits = contains({"recheck", "release", "undo", "forecast"}, command);
  return std::chrono::seconds(waits ? 900 : 60);
}

}  // namespace

Json ask(const Invocation& invocation, const control::Call& call) {
  static const std::string socket = control::socket_path(find_state_dir(invocation));
  return control::parse_reply(
      control::exchange(socket, control::call_line(call), patience_for(call.command)));
}

Json ask(const Invocation& invocation) {
  return ask(invocation, {.command = invocation.command, .arguments = invocation.arguments});
}

std::string sibling_program(const std::string& name) {
  std::error_code unknown;
  const std::string beside =
      std::filesystem::read_symlink("/proc/self/exe", unknown).replace_filename(name);
  return access(beside.c_str(), X_OK) == 0 ? beside : name;
}

JournalPlace find_journal(const Invocation& invocation) {
  JournalPlace place{.path = invocation.journal, .now = std::time(nullptr)};
  if (!place.path.empty()) return place;
  try {
    const Json status = ask(invocation, {.command = "status"});
    place = {.path = status.at("database"),
             .now = status.at("now_at"),
             .is_demo = !status.at("demo_speed").is_null(),
             .config = status.at("config")};
  } catch (const control::NoDaemon&) {
    if (invocation.demo) throw;
    place.path = load_settings(invocation.config).settings.general.database;
  }
  return place;
}

}  // namespace sjp
