// What sjp saved. Waits follow the load, so only a replay with sjp and without it can tell.
#pragma once

#include "apps/sjpctl/invocation.hpp"
#include "io/journal/reader.hpp"

namespace sjp {

/// The fields `effect`, which is null if there was no replay, and `effect_text`, which has the
/// sentences or the reason.
[[nodiscard]] Json replayed_effect(const Invocation& invocation, const JournalPlace& place,
                                   TimeRange period);

}  // namespace sjp
