// sjpctl set
#include <fstream>
#include <sstream>

#include "apps/sjpctl/commands.hpp"
#include "apps/sjpctl/printing.hpp"
#include "conf/settings_file.hpp"
#include "io/control/client.hpp"
#include "io/text/output_file.hpp"
#include "model/util/error.hpp"
#include "model/util/shell.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// The file that the running daemon reads, or nothing if none runs.
std::optional<std::string> daemons_file(const Invocation& invocation) {
  try {
    return ask(invocation, {.command = "status"}).at("config");
  } catch (const control::NoDaemon&) {
    return std::nullopt;
  }
}

}  // namespace

int run_set(const Invocation& invocation) {
  const std::optional<std::string> in_use = daemons_file(invocation);
  const LoadedSettings old =
      load_settings(invocation.config.empty() ? in_use.value_or("") : invocation.config);
  if (old.path.empty() || (in_use && in_use->empty()))
    throw Error("sjp has no file of settings: make one with sjpctl init, and restart sjpd");

  std::ostringstream text;
  text << std::ifstream(old.path, std::ios::binary).rdbuf();
  const std::string edited = with_settings(std::move(text).str(), old.path, invocation.arguments);
  write_file(old.path, [&edited](std::ostream& out) { out << edited; });

  Names back = {"sjpctl", "set"};
  for (const std::string& assignment : invocation.arguments) {
    const std::string key(trim(assignment.substr(0, assignment.find('='))));
    back.push_back(key + "=" + setting_text(old.settings, key));
  }
  Json result = {{"config", old.path}, {"way_back", shell_line(back)}, {"reload", nullptr}};
  if (in_use) result["reload"] = ask(invocation, {.command = "reload"});
  if (!invocation.for_people()) {
    print_document(result, invocation.format);
    return 0;
  }
  print_line("Changed " + old.path + ".");
  print_line(in_use ? result.at("reload").value("text", "") : "No sjpd runs, so none has read it.");
  print_line("To go back: " + shell_line(back));
  return 0;
}

}  // namespace sjp
