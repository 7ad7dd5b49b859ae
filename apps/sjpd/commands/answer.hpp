// Why a job of the live cluster waits or waited, and when it should start.
#pragma once

#include "apps/sjpd/commands/views.hpp"
#include "io/journal/reader.hpp"
#include "model/answer/job_answer.hpp"

namespace sjp {

/// All that the viewer may see of it. `id` may be of a task that is still in the job's record.
[[nodiscard]] JobAnswer answer_of(const RequestContext& context, JobId id, const Job& job,
                                  const Viewer& viewer);
[[nodiscard]] JobAnswer answer_of(const RequestContext& context, JobId id, const JobRecord& record,
                                  const Viewer& viewer);

}  // namespace sjp
