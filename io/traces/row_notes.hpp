#pragma once

#include "model/study/trace.hpp"

namespace sjp {

/// The trace's warnings, then a line for each reason that rows were skipped or mended for, such
/// as `skipped 3 rows: still pending (lines 7, 9, 12)`.
[[nodiscard]] Names row_notes(const Trace& trace);

}  // namespace sjp
