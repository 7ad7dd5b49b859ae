#include "sim/engine/queue/sized_request.hpp"

#include <array>

namespace sjp::engine {

std::string_view to_string(DenyReason denial) {
  constexpr std::array<std::string_view, 11> texts = {
      "",
      "it has no partition on this cluster",
      "its partition is down",
      "its account or QOS may not use its partition",
      "its time limit is above its partition's",
      "it is above a limit of its QOS or association on single jobs",
      "it asks for more of a licence than there is",
      "its number of nodes is outside its partition's limits",
      "no node of its partition has the features it asks for",
      "the nodes it names cannot hold it",
      "it is larger than its partition"};
  return texts.at(static_cast<std::size_t>(denial));
}

}  // namespace sjp::engine
