// The causes that lie in the nodes themselves, whoever else waits.
#pragma once

#include "model/causes/moment.hpp"

namespace sjp {

[[nodiscard]] bool fits_now(const Moment& moment, const Requirements& required,
                            const NodeSet& usable);

/// What keeps a job off the `usable` nodes, on which it does not fit.
[[nodiscard]] Diagnosis what_is_short(const Moment& moment, const Requirements& required,
                                      const NodeSet& usable);

}  // namespace sjp
