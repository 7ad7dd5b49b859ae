// Reading, checking and printing `sjp.toml`.
#pragma once

#include "model/settings/settings.hpp"

namespace sjp {

inline constexpr std::string_view default_settings_path = "/etc/sjp/sjp.toml";

struct LoadedSettings {
  Settings settings;
  /// Empty if the defaults stand in for an absent file.
  std::string path;
  /// One line for each retired key.
  Names warnings;
};

/// Reads the file of `-c` (empty if not given), else of `$SJP_CONFIG`, else the default one, which
/// alone may be absent.
[[nodiscard]] LoadedSettings load_settings(const std::string& flag_path);

/// Throws `Error`, with the line and the nearest valid key.
[[nodiscard]] LoadedSettings read_settings(const std::string& path);
[[nodiscard]] LoadedSettings parse_settings(std::string_view text,
                                            const std::string& name = "sjp.toml");

/// Every key, as TOML that reads back to the same settings.
[[nodiscard]] std::string settings_toml(const Settings& settings);

/// Each `key = value` of an alternative.
[[nodiscard]] Names toml_terms(const Alternative& alternative);

/// Whether `KEY=VALUE` is meant for `sjp.toml` and not for `slurm.conf`: its key begins with a
/// word and a dot.
[[nodiscard]] bool is_settings_assignment(std::string_view assignment);

/// The value of one key: as TOML, and as plainly as `apply_setting` takes it.
[[nodiscard]] std::string value_as_toml(Settings settings, std::string_view key);
[[nodiscard]] std::string setting_text(const Settings& settings, std::string_view key);

/// The text of a file with each `section.key=value` put in, and all else as it was. Throws
/// `UsageError` for a wrong one, and `Error` for a wrong file.
[[nodiscard]] std::string with_settings(std::string text, const std::string& name,
                                        const Names& assignments);

/// Applies `section.key=value`. The value is TOML; a string needs no quotes, and a flat list no
/// brackets. Throws `UsageError`.
void apply_setting(Settings& settings, std::string_view assignment);

}  // namespace sjp
