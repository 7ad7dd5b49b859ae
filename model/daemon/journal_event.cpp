#include "model/daemon/journal_event.hpp"

#include <array>

namespace sjp {

std::string_view to_string(JobEvent::Stage stage) {
  constexpr std::array<std::string_view, 3> names = {"submitted", "started", "ended"};
  return names.at(static_cast<std::size_t>(stage));
}

std::string_view to_string(Outcome outcome) {
  constexpr std::array<std::string_view, 6> names = {"intended", "applied", "refused",
                                                     "failed",   "unknown", "rehearsed"};
  return names.at(static_cast<std::size_t>(outcome));
}

}  // namespace sjp
