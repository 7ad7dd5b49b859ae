// What a command makes of a trace's recorded starts.
#pragma once

#include "apps/sjpsim/inputs.hpp"

namespace sjp {

/// Settles whether `why` explains the record, and whether replays keep its unexplained waiting, and
/// finds that waiting if they do. The inputs do not yet have the change that the flags make.
void weigh_record(const Flags& flags, LoadedInputs& loaded);

/// For a command that replays nothing. Both throw `UsageError`, which names it.
void require_plain_record(const Flags& flags, const std::string& command);
[[nodiscard]] Scenario recorded_site(const LoadedInputs& loaded, const std::string& command);

}  // namespace sjp
