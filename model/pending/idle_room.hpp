// A check on ourselves, which the monitor reports.
#pragma once

#include "model/room/table.hpp"

namespace sjp {

/// A job that we keep from an idle node which it could have had without us, and that node.
[[nodiscard]] std::optional<std::pair<JobId, NodeIndex>> room_left_idle(const Snapshot& snapshot,
                                                                        const Table& table);

}  // namespace sjp
