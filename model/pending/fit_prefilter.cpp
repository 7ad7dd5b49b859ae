#include "model/pending/fit_prefilter.hpp"

#include <algorithm>

namespace sjp {

FitPrefilter::FitPrefilter(const Room& room) {
  prefilter_.reserve(room.cpus.size());
  auto booking = room.bookings.begin();
  for (NodeIndex node = 0; node < room.cpus.size(); ++node) {
    const auto first = booking;
    while (booking != room.bookings.end() && booking->node == node) ++booking;
    if (room.cpus[node] > 0 && room.mem_mb[node] > 0)
      prefilter_.push_back({node, room.cpus[node], {first, booking}});
  }
  std::ranges::sort(prefilter_, std::greater(), &Opening::cpus_at_first);
}

bool FitPrefilter::admit(const Room& room, const Tres& need, const JobSpan& span) {
  if (need.covers(refusal_.need) && span.ends_at >= refusal_.ends_at &&
      span.priority < refusal_.priority) {
    return false;
  }
  std::uint32_t least_to_pass = Booking::reserved;
  for (const Opening& opening : prefilter_) {
    if (opening.cpus_at_first < need.cpus) break;
    BasicTres free = {room.cpus[opening.node], room.gpus[opening.node], room.mem_mb[opening.node]};
    if (!free.covers(need)) continue;
    std::uint32_t least_met = Booking::reserved;
    for (const Booking& booking : opening.bookings) {
      if (!span.meets(booking)) continue;
      free.take(booking.held);
      least_met = std::min(least_met, booking.priority);
    }
    if (free.covers(need)) return true;
    least_to_pass = std::min(least_to_pass, least_met);
  }
  refusal_ = {.need = need, .ends_at = span.ends_at, .priority = least_to_pass};
  return false;
}

}  // namespace sjp
