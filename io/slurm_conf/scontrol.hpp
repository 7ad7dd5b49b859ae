// What `scontrol show config`, `nodes` and `partitions` print, restated as lines of slurm.conf.
#pragma once

#include "io/slurm_conf/values.hpp"

namespace sjp::slurm_conf {

/// Restates what scontrol printed, keeping only what bears on scheduling. Lines of slurm.conf pass
/// unchanged. A node that is down stays so, unless its reason is stamped after `down_by`.
[[nodiscard]] std::vector<Line> restate_scontrol(const std::vector<Line>& lines,
                                                 Time down_by = never);

/// Of what `show licenses` printed, which has those that slurmdbd keeps too.
[[nodiscard]] NamedCounts licenses_in(std::string printed);

/// Down, drained, failing or future, as slurm.conf or scontrol spells it.
[[nodiscard]] bool is_unavailable_state(std::string_view state);

}  // namespace sjp::slurm_conf
