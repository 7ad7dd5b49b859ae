// The users and accounts of a trace, as a controller would know them.
#pragma once

#include "model/slurm/accounting.hpp"
#include "model/study/trace.hpp"

namespace sjp::engine {

/// The label of a job's user; where the trace names none, its account stands in.
[[nodiscard]] inline Label user_of(const TraceJob& job) {
  return job.user != 0 ? job.user : job.account;
}

[[nodiscard]] std::uint32_t uid_of(const TraceJob& job);
[[nodiscard]] std::string user_name(const Trace& trace, const TraceJob& job);

/// Adds the trace's users and accounts that are missing, with one share each, and gives the
/// trace's users their uids.
[[nodiscard]] Accounting with_users_of(const Trace& trace, Accounting accounting);

}  // namespace sjp::engine
