#include "model/pending/fit_prefilter.hpp"

#include <algorithm>

namespace sjp {

FitPrefilter::FitPrefilter(const Room& room) {
  for (NodeIndex node = 0; node < room.cpus.size(); ++node) {
    if (room.cpus[node] > 0 && room.mem_mb[node] > 0) {
      prefilter_.push_back({node, room.cpus[node], bookings_on(room, node)});
    }
  }
  std::ranges::sort(prefilter_, std::greater(), &Opening::cpus_at_first);
}

bool FitPrefilter::admit(const Room& room, const Tres& need, const Stay& stay) {
  if (need.covers(refusal_.need) && stay.ends_at >= refusal_.ends_at &&
      stay.priority < refusal_.priority) {
    return false;
  }
  std::uint32_t least_to_pass = Hold::reserved;
  for (const Opening& opening : prefilter_) {
    if (opening.cpus_at_first < need.cpus) break;
    BasicTres free = {room.cpus[opening.node], room.gpus[opening.node], room.mem_mb[opening.node]};
    if (!free.covers(need)) continue;
    std::uint32_t least_met = Hold::reserved;
    for (const Hold& booking : opening.bookings) {
      if (!stay.meets(booking)) continue;
      free.take(booking.held);
      least_met = std::min(least_met, booking.priority);
    }
    if (free.covers(need)) return true;
    least_to_pass = std::min(least_to_pass, least_met);
  }
  refusal_ = {.need = need, .ends_at = stay.ends_at, .priority = least_to_pass};
  return false;
}

}  // namespace sjp
