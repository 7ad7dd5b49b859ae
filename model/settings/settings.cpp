#include "model/settings/settings.hpp"

#include <array>

namespace sjp {

Settings recommended(Settings settings) {
  settings.general.mark_in_words = true;
  PolicySettings& policy = settings.policy;
  policy.gpus = policy.gres = policy.features = policy.layouts = policy.multi_node = true;
  return settings;
}

std::string_view to_string(Mode mode) {
  constexpr std::array<std::string_view, 3> names = {"observe", "advise", "enforce"};
  return names.at(static_cast<std::size_t>(mode));
}

std::optional<Mode> parse_mode(std::string_view text) {
  for (const Mode mode : {Mode::observe, Mode::advise, Mode::enforce}) {
    if (text == to_string(mode)) return mode;
  }
  return std::nullopt;
}

}  // namespace sjp
