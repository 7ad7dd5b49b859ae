// What the two ways past a CPU cap share: who is capped, what a QOS holds, and what is idle.
#pragma once

#include <map>
#include "model/placement/placement_table.hpp"

namespace sjp {

/// Total phi over total CPUs of the managed nodes.
[[nodiscard]] double idle_share(const Snapshot& snapshot, const Table& table);

/// The jobs that a CPU cap holds, and that ask for nothing that free CPUs and memory could not
/// give.
[[nodiscard]] std::vector<const Job*> capped_by_priority(const Queue& queue, const Site& site);

struct NodeFit {
  NodeIndex node = 0;
  Tres need;
  double loss = 0;
};

/// Where the job would lose the least phi, of the managed nodes that could start it now.
[[nodiscard]] std::optional<NodeFit> best_fit_now(const Site& site, const Room& room,
                                                  const Job& job, Time now);

/// What the jobs of one QOS hold, or are about to.
class QosUse {
 public:
  void add(const Request& request, std::int32_t cpus) {
    for (Use* use : {&all_, &by_user_[request.uid], &by_account_[request.account]}) {
      use->cpus += cpus;
      ++use->jobs;
    }
  }

  [[nodiscard]] bool fits(const Qos& qos, const Request& request, std::int32_t cpus) {
    const auto within = [cpus](const Use& use, std::int32_t max_cpus, std::int32_t max_jobs) {
      return use.cpus + cpus <= max_cpus && use.jobs < max_jobs;
    };
    return cpus <= qos.limits.cpus_per_job &&
           request.time_limit_s.value_or(unlimited) <= qos.limits.max_wall_s &&
           within(all_, qos.limits.group_cpus, qos.limits.group_jobs) &&
           within(by_user_[request.uid], qos.cpu_caps.per_user, qos.limits.jobs_per_user) &&
           within(by_account_[request.account], qos.cpu_caps.per_account, qos.jobs_per_account);
  }

 private:
  struct Use {
    std::int64_t cpus = 0;
    std::int64_t jobs = 0;
  };

  Use all_;
  std::map<std::uint32_t, Use> by_user_;
  std::map<std::string, Use> by_account_;
};

[[nodiscard]] QosUse running_under(const Snapshot& snapshot, std::string_view qos);

}  // namespace sjp
