// Rule `guard`: Slurm has no compare-and-swap, so an update says in its comment what it expects to
// find. `sjp.modify` checks that under the controller's write lock, and takes it off again.
#pragma once

#include "model/edit/job_change.hpp"

namespace sjp {

/// The AdminComment to send: `change.after`'s, then `;expect=KIND|PARTITIONS|QOS|COMMENT` with the
/// fields of `change.before`, escaped as a mark's values are.
[[nodiscard]] std::string guarded_comment(const JobChange& change);

/// Whether a job's comment still ends with an expectation, which shows that no guard ran.
[[nodiscard]] bool guard_was_absent(std::string_view stored_comment);

/// The comment as a guard would have stored it.
[[nodiscard]] std::string_view without_expectation(std::string_view comment);

}  // namespace sjp
