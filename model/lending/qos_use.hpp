// What the jobs of one QOS hold, and whether its limits leave room for one more.
#pragma once

#include <map>

#include "model/slurm/holding.hpp"
#include "model/slurm/snapshot.hpp"

namespace sjp {

class QosUse {
 public:
  explicit QosUse(const Cluster& cluster) : cluster_(cluster) {}
  /// With the jobs that run under it.
  QosUse(const Snapshot& snapshot, std::string_view qos);

  void add(const Request& request, const Holding& held);
  /// Limits on run minutes, billing and licences are left to Slurm. Each job's nodes count apart.
  [[nodiscard]] bool fits(const Qos& qos, const Request& request, const Holding& held);
  [[nodiscard]] std::int32_t cpus_of(std::uint32_t uid) { return by_user_[uid].held.tres.cpus; }

 private:
  struct Use {
    Holding held;
    std::int32_t jobs = 0;
  };

  const Cluster& cluster_;
  Use all_;
  std::map<std::uint32_t, Use> by_user_;
  std::map<std::string, Use> by_account_;
};

/// What the job holds, or else what it asks for.
[[nodiscard]] Holding holding_of(const JobDetail& detail, const Cluster& cluster);

}  // namespace sjp
