// The declarations of `settings.hpp` as a list. Reading, printing and `--set` all follow it.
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

struct SettingsKey : declared::Declaration {
  std::variant<bool*, std::int32_t*, std::int64_t*, double*, std::string*, Names*, declared::Edges*,
               DemandMix*, Alternatives*, ChoiceField>
      field;

  [[nodiscard]] std::string_view section() const { return name.substr(0, name.rfind('.')); }
  [[nodiscard]] std::string_view last_part() const { return name.substr(name.rfind('.') + 1); }
  /// The field's value, as TOML.
  [[nodiscard]] std::string value_text() const;
};

/// In the order of their declaration, and pointing into `settings`.
[[nodiscard]] std::vector<SettingsKey> keys_of(Settings& settings);

}  // namespace sjp
