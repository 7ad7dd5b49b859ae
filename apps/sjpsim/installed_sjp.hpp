// What a replay makes of a site at which sjp already runs.
#pragma once

#include "apps/sjpsim/inputs.hpp"

namespace sjp {

/// A job that had a loan gets its own QOS back, and one that sjp moved its own partitions if a
/// `journal` has them, so that each replay decides afresh. If the site's files show that sjp was
/// enforcing, that is how jobs are placed unless a flag says otherwise. `has_own_settings` says
/// that the settings are from the site's folder.
void take_in_sjp(const std::string& journal, bool has_own_settings, LoadedInputs& loaded);

}  // namespace sjp
