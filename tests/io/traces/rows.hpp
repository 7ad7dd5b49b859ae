#pragma once

#include "io/traces/sacct.hpp"
#include "io/traces/table/row_notes.hpp"
#include "tests/support/refusal.hpp"

namespace sjp::test {

/// Each job's id as the trace spells it, joined by blanks.
inline std::string ids_of(const Trace& trace) {
  Names ids;
  for (const TraceJob& job : trace.jobs) {
    ids.push_back(job.spelling != 0 ? trace.text(job.spelling) : to_string(job.id));
  }
  return join(ids, " ");
}

inline std::int64_t skipped_rows(const Trace& trace) {
  std::int64_t rows = 0;
  for (const auto& [reason, counted] : trace.skipped) rows += counted.count;
  return rows;
}

}  // namespace sjp::test
