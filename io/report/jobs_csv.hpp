#pragma once

#include <iosfwd>

#include "model/study/schedule.hpp"
#include "model/study/trace.hpp"

namespace sjp {

/// A header, then a row for each job that ran, in order of start.
void write_jobs_csv(std::ostream& out, const Trace& trace, const Schedule& schedule);

}  // namespace sjp
