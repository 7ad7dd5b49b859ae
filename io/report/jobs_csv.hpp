#pragma once

#include <iosfwd>

#include "model/causes/cause.hpp"
#include "model/study/schedule.hpp"
#include "model/study/trace.hpp"

namespace sjp {

/// A header, then a row for each job that ran, in order of start. With `wait_s`, which goes by
/// position in the trace, each cause of waiting has a column.
void write_jobs_csv(std::ostream& out, const Trace& trace, const Schedule& schedule,
                    std::span<const ByCause> wait_s = {});

}  // namespace sjp
