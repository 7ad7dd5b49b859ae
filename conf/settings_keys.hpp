// The one table of the keys of `sjp.toml`. Reading, printing and `--set` all follow it.
#pragma once

#include <functional>
#include <variant>

#include "model/settings/settings.hpp"

namespace sjp {

/// One of a few names.
struct ChoiceField {
  Names names;
  std::string chosen;
  std::function<void(std::size_t)> choose;
};

/// Both ends are allowed.
struct Bounds {
  double least = 0;
  double most = 1e9;
};

struct SettingsKey {
  /// With its section, as in `pin.enabled`.
  std::string_view name;
  /// A list of numbers must ascend.
  std::variant<bool*, std::int32_t*, std::int64_t*, double*, std::string*, Names*,
               std::vector<double>*, Demand*, ChoiceField>
      field;
  /// Of a number, or of each in a list. For text, a `least` of 1 forbids an empty one.
  Bounds bounds;
};

/// In the order of printing, and pointing into `settings`.
[[nodiscard]] std::vector<SettingsKey> keys_of(Settings& settings);

}  // namespace sjp
