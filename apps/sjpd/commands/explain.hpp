// Why a job went where it did, and where one would go.
#pragma once

#include "apps/sjpd/commands/views.hpp"

namespace sjp {

/// What a mark records, a sentence to an event.
[[nodiscard]] Names mark_story(const Mark& mark);

/// The decision for a request now, with the candidates and their losses.
[[nodiscard]] Json place_view(const RequestContext& context, const Request& request);

/// The same for a job that has not been through the site's rule, with any cap that would hold it
/// and when it should start.
[[nodiscard]] Json new_job_view(const RequestContext& context, Request request,
                                const Viewer& viewer);

/// From the queue and the journal. Throws `Error` if neither has such a job for this viewer.
[[nodiscard]] Json explain_view(const RequestContext& context, JobId id, const Viewer& viewer);

}  // namespace sjp
