// Who a job runs for, and the limits that follow from that.
#pragma once

#include <functional>

#include "model/room/table.hpp"

namespace sjp {

/// Whose job it is, with the defaults that Slurm applies after the hook. It points into the site
/// and the request.
struct Submitter {
  /// Empty where they cannot be told.
  std::string_view account;
  std::string_view qos;
  const Association* association = nullptr;
  /// Another partition would mean another association, or we cannot tell that it would not.
  bool bound_to_partition = false;
};

[[nodiscard]] Submitter submitter_of(const Site& site, const Request& request);

/// Whether the test holds for the job's association or for an account above it.
[[nodiscard]] bool any_level(const Site& site, const Submitter& submitter,
                             const std::function<bool(const Association&)>& test);

/// Rule `guard`: under a limit on jobs that accrue, a change of partition or QOS costs a job its
/// age.
[[nodiscard]] bool moving_loses_age(const Site& site, const Submitter& submitter,
                                    const Names& partitions);

/// Rule `may-pin`: whether so many more CPUs would take the user or the account past the QOS's cap.
[[nodiscard]] bool exceeds_cpu_cap(const Table& table, std::string_view qos, std::uint32_t uid,
                                   std::string_view account, std::int32_t cpus);

}  // namespace sjp
