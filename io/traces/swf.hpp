// Reading the Standard Workload Format.
#pragma once

#include "model/study/trace.hpp"

namespace sjp {

/// The file may be gzipped, or `-`. Keeps the jobs whose run time, limit and size are above zero.
/// Their `nodes` is zero, and their memory is the one requested, if any.
[[nodiscard]] Trace read_swf(const std::string& path);
[[nodiscard]] Trace parse_swf(std::string_view text);

}  // namespace sjp
