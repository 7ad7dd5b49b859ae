// The table, less the room that the queue plan keeps.
#pragma once

#include "model/placement/placement_table.hpp"

namespace sjp {

/// Rule `gathering-stops`: a gathered job depends on the daemon to move it, so gathering follows
/// whether it can.
enum class Steering : std::uint8_t {
  off,
  /// Only the daemon gathers, so that no job is gathered unless its pins work.
  untried,
  works,
};

[[nodiscard]] Table build_table(const Snapshot& snapshot, const Settings& settings,
                                const Table& previous, Steering steering);

}  // namespace sjp
