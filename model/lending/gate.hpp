// The hook's part in lending: it refuses what Slurm would have refused, had there been no loans.
#pragma once

#include "model/room/table.hpp"

namespace sjp {

/// Why a user may not ask for this QOS or list of QOS, or empty.
[[nodiscard]] std::string why_closed(const Site& site, std::string_view qos);

/// Whether the owner has so many jobs that more loans could hide some from a cap on submissions.
[[nodiscard]] bool is_near_submit_cap(const Table& table, const Request& request, const Qos& own);

/// Slurm no longer counts a job on loan against the caps on submissions of its own QOS.
class SubmitGate {
 public:
  /// Why these jobs would pass such a cap, or empty. In that case it counts them, until a table
  /// comes that has seen them.
  [[nodiscard]] std::string why_too_many(const Table& table, const Request& request,
                                         std::int32_t jobs, Time now);

 private:
  std::vector<std::pair<Time, Submitted>> admitted_;
};

}  // namespace sjp
