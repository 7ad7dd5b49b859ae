// What the running jobs hold, kept up from one read of the queue to the next.
#pragma once

#include "model/room/table.hpp"

namespace sjp {

struct RunningJobs {
  /// By a job's limit.
  struct End {
    NodeIndex node = 0;
    Time at = 0;

    auto operator<=>(const End&) const = default;
  };

  /// The CPUs in use under a QOS's cap on one user, or on one account.
  struct UnderCap {
    const Qos* qos = nullptr;
    /// For an account: any job of it.
    std::shared_ptr<const JobDetail> of_account;
    std::uint32_t uid = 0;
    std::int32_t cpus = 0;
  };

  /// Ascending. Only under `Learning::busy_until`.
  std::vector<End> ends;
  /// As in `Load`. A job of a reservation gives its space back to that, so it is not among them.
  std::vector<Booking> releases;
  std::vector<UnderCap> under_caps;
  /// With the name of the reservation, which lies in the job's detail.
  std::vector<std::pair<std::string_view, NodeAllocation>> in_reservations;
};

/// `known` holds the jobs of `before`, under the same site. Only the jobs that differ are read.
[[nodiscard]] RunningJobs running_jobs(const RunningJobs& known, const Queue& before,
                                       const Queue& after, const Site& site, Learning learning);

/// For `Load::cap_use`.
[[nodiscard]] std::vector<CapUse> uses_near_caps(const RunningJobs& running, const Site& site);

void sort_releases(std::vector<Booking>& releases);

}  // namespace sjp
