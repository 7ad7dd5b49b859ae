// The causes that lie in the nodes themselves, whoever else waits.
#pragma once

#include "model/causes/diagnosis.hpp"

namespace sjp {

[[nodiscard]] bool fits_now(const Moment& moment, const Requirements& required,
                            const NodeSet& usable);

/// What keeps the job off the `usable` nodes: from `partition` to `full`, or else `latency`.
[[nodiscard]] Diagnosis what_is_short(const Moment& moment, const Requirements& required,
                                      const NodeSet& usable);

}  // namespace sjp
