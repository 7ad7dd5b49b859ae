// The settings in force: the file, under the command line, under `sjpctl mode`.
#pragma once

#include "apps/sjpd/daemon/options.hpp"
#include "conf/settings_file.hpp"

namespace sjp {

/// Throws `UsageError` unless the word is a mode.
[[nodiscard]] Mode mode_named(std::string_view word);

class Configuration {
 public:
  explicit Configuration(DaemonOptions options);

  /// Throws and changes nothing if the file is bad. Paths in use stay, with a warning. A mode from
  /// `set_mode` holds unless the file's mode has changed, so that no other edit can undo it.
  void reload();
  void set_mode(Mode mode) { chosen_mode_ = mode; }

  [[nodiscard]] Settings in_force() const;
  [[nodiscard]] std::optional<Mode> chosen_mode() const { return chosen_mode_; }
  /// `sjpctl`, `--mode` or `settings`.
  [[nodiscard]] std::string mode_source() const;
  /// Empty if there is no file.
  [[nodiscard]] const std::string& path() const { return loaded_.path; }
  [[nodiscard]] const Names& warnings() const { return loaded_.warnings; }

 private:
  [[nodiscard]] LoadedSettings load() const;

  DaemonOptions options_;
  LoadedSettings loaded_;
  std::optional<Mode> chosen_mode_;
};

}  // namespace sjp
