#include "model/daemon/status.hpp"

#include <array>

namespace sjp {

std::string_view to_string(GuardState state) {
  constexpr std::array<std::string_view, 3> names = {"untested", "live", "absent"};
  return names.at(static_cast<std::size_t>(state));
}

}  // namespace sjp
