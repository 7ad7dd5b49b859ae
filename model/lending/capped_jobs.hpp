// What the two ways past a cap share: who is capped, and what is idle.
#pragma once

#include "model/room/table.hpp"

namespace sjp {

/// A partition's own caps override those of any QOS that a job could have.
[[nodiscard]] bool has_own_caps(const Site& site, const Partition& partition);

/// The jobs that such a cap holds, and that ask for nothing that free room could not give.
[[nodiscard]] std::vector<const Job*> capped_by_priority(const Queue& queue, const Site& site);

}  // namespace sjp
