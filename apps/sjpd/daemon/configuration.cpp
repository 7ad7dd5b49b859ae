#include "apps/sjpd/daemon/configuration.hpp"

#include <cstdlib>

#include "io/control/protocol.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"

namespace sjp {
namespace {

/// A demo takes a site's policy only when asked to, and never the files of a real daemon.
LoadedSettings demo_settings(const DaemonOptions& options) {
  const bool has_file = !options.config.empty() || std::getenv("SJP_CONFIG") != nullptr;
  LoadedSettings loaded = has_file ? load_settings(options.config) : LoadedSettings{};
  GeneralSettings& general = loaded.settings.general;
  if (!has_file) {
    general.mode = Mode::enforce;
    general.show_names = true;
  }
  if (!options.state_dir.empty()) {
    general.state_dir = options.state_dir;
  } else if (general.state_dir == GeneralSettings{}.state_dir) {
    general.state_dir = control::demo_state_dir();
  }
  general.database = general.state_dir + "/demo.db";
  general.disable_file = general.state_dir + "/disable";
  general.log_file = general.text_log = "";
  general.keep_days = 14;
  // On the fast clock, a moment's delay of this process would count as stale data.
  Seconds& max_age_s = loaded.settings.pin.max_age_s;
  max_age_s = std::max(max_age_s, static_cast<Seconds>(2 * options.speed));
  return loaded;
}

}  // namespace

Mode mode_named(std::string_view word) {
  if (const auto mode = parse_mode(word)) return *mode;
  throw UsageError(quoted_text(word) + " is not a mode: write observe, advise or enforce");
}

Configuration::Configuration(DaemonOptions options)
    : options_(std::move(options)), loaded_(load()) {}

LoadedSettings Configuration::load() const {
  if (options_.demo) return demo_settings(options_);
  LoadedSettings loaded = load_settings(options_.config);
  if (!options_.state_dir.empty()) loaded.settings.general.state_dir = options_.state_dir;
  if (options_.once) {
    // Nobody would be there to take these back.
    loaded.settings.pin.enabled = loaded.settings.pin.wait_for_room = false;
    loaded.settings.limits.mode = LimitsMode::off;
  }
  return loaded;
}

void Configuration::reload() {
  LoadedSettings fresh = load();
  if (fresh.path.empty() && !path().empty()) throw Error(path() + " is gone");
  const GeneralSettings& old = loaded_.settings.general;
  for (const auto& [key, member] : {std::pair("state_dir", &GeneralSettings::state_dir),
                                    std::pair("database", &GeneralSettings::database),
                                    std::pair("log_file", &GeneralSettings::log_file),
                                    std::pair("text_log", &GeneralSettings::text_log)}) {
    if (std::exchange(fresh.settings.general.*member, old.*member) != old.*member) {
      fresh.warnings.push_back(std::string("general.") + key + " changes only at a restart");
    }
  }
  if (fresh.settings.general.mode != old.mode) {
    chosen_mode_.reset();
    if (options_.mode) fresh.warnings.emplace_back("--mode overrides general.mode");
  }
  loaded_ = std::move(fresh);
}

Settings Configuration::in_force() const {
  Settings settings = loaded_.settings;
  settings.general.mode = chosen_mode_.value_or(options_.mode.value_or(settings.general.mode));
  return settings;
}

std::string Configuration::mode_source() const {
  if (chosen_mode_) return "sjpctl";
  return options_.mode ? "--mode" : "settings";
}

}  // namespace sjp
