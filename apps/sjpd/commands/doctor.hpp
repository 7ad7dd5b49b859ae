// The checks of `sjpctl doctor` that need the controller's settings and the daemon's own state.
#pragma once

#include "apps/sjpd/daemon/request_context.hpp"
#include "io/control/finding.hpp"
#include "io/slurm/slurm.hpp"

namespace sjp {

[[nodiscard]] std::vector<Finding> daemon_findings(const RequestContext& context);

/// `hook_script` is the text of job_submit.lua, if that could be read.
[[nodiscard]] std::vector<Finding> controller_findings(
    const RequestContext& context, const SlurmFacts& facts,
    const std::optional<std::string>& hook_script);

/// The site's rules that narrow what sjp may do. The context must have data.
[[nodiscard]] std::vector<Finding> policy_findings(const RequestContext& context);

/// All three. It calls the controller, and so can take 10 s.
[[nodiscard]] Json doctor_view(const RequestContext& context);

}  // namespace sjp
