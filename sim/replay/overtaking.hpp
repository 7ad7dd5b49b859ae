// Nothing in the model lets a job start ahead of an earlier one that is just like it and of the
// same user. Where the record shows that, the earlier one had lost its place, as by a hold or a
// nice value.
#pragma once

#include "model/study/trace.hpp"

namespace sjp::engine {

/// By job: just after the last job that overtook it became eligible, or `never`.
[[nodiscard]] std::vector<Time> overtaken_at(const Trace& trace);

}  // namespace sjp::engine
