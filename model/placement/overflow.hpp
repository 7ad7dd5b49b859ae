// Rule `keep-free`: a job enters a partition with a share to keep free only by a pin, since a pin
// is charged to its node at once and ends if the job does not start.
#pragma once

#include "model/placement/select_partitions.hpp"

namespace sjp {

/// For a job that has no room in any of its options.
[[nodiscard]] std::optional<Choice> overflow_choice(const Table& table, const Room& room,
                                                    const Eligibility& eligible,
                                                    std::uint32_t priority, Time now);

}  // namespace sjp
