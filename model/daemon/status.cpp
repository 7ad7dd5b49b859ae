#include "model/daemon/status.hpp"

#include <array>

namespace sjp {

std::string_view to_string(GuardState state) {
  constexpr std::array<std::string_view, 3> names = {"untested", "live", "absent"};
  return names.at(static_cast<std::size_t>(state));
}

std::string_view to_string(Part part) {
  constexpr std::array<std::string_view, 14> names = {
      "controller", "polling", "table", "journal", "logs",  "settings",  "updates",
      "refusals",   "backlog", "guard", "lending", "pulse", "leftovers", "idle"};
  return names.at(static_cast<std::size_t>(part));
}

}  // namespace sjp
