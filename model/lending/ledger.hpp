// What running jobs hold under each cap, with the loans counted apart.
#pragma once

#include <map>
#include <unordered_map>

#include "model/room/submitter.hpp"
#include "model/slurm/holding.hpp"

namespace sjp {

/// The caps that a job meets under one QOS, in one partition.
class JobCaps {
 public:
  /// Counts so many jobs that run or are about to, as their owner's own or as loans.
  void add(const Holding& held, bool is_lent, std::int32_t jobs = 1) const;

  /// The job is within each cap and limit when nothing else runs.
  [[nodiscard]] bool allow_alone(const Holding& held, Seconds limit_s) const;
  /// It is within each cap if loans are left out, and if they are not.
  [[nodiscard]] bool allow_but_for_loans(const Holding& held) const { return allow(held, 0); }
  [[nodiscard]] bool allow_with_loans(const Holding& held) const { return allow(held, 1); }
  /// How many of so many such jobs are, if loans are left out.
  [[nodiscard]] std::int32_t allowed_of(std::int32_t jobs, const Holding& held) const;

  /// Whether Slurm counts a loan under any of them.
  [[nodiscard]] bool count_loans() const;
  /// Notes that the job waits on whichever caps loans have filled.
  void note_owed(const Holding& held) const;
  [[nodiscard]] bool has_owed_job() const;
  void forget_owed() const;

 private:
  friend class Ledger;

  struct Use {
    std::int64_t own = 0;
    std::int64_t lent = 0;
    bool has_owed_job = false;
  };
  struct Cap {
    Use* use = nullptr;
    Meter meter;
    /// Without a bound where another cap overrides this one, since Slurm counts jobs under both.
    std::int64_t most = 0;
    /// Slurm counts a loan under it, as it does under all but the caps of the job's own QOS.
    bool counts_loans = false;
  };

  [[nodiscard]] bool allow(const Holding& held, std::int64_t loans_count) const;

  std::vector<Cap> caps_;
  std::vector<Cap> on_one_job_;
  Seconds max_wall_s_ = unlimited;
};

/// Only caps on jobs and on room are in it. Each job's nodes count apart, so that a cap on nodes
/// can read as reached too soon.
class Ledger {
 public:
  explicit Ledger(const Site& site) : site_(site) {}

  /// Each lasts as long as the ledger.
  [[nodiscard]] const JobCaps& caps_of(const Request& request, const std::string& qos,
                                       PartitionIndex partition);
  /// Those of that QOS alone, which must last as long.
  [[nodiscard]] const JobCaps& caps_under(const Qos& qos, const Request& request);

 private:
  struct Known {
    PartitionIndex partition = 0;
    const Qos* alone = nullptr;
    std::string account;
    std::string qos;
    std::unique_ptr<const JobCaps> caps;
  };
  /// The QOS or association, the scope, the user or account within that, and the resource.
  using UseKey = std::tuple<const void*, TresLimit::Scope, std::string, std::string>;

  [[nodiscard]] JobCaps work_out(const Request& request, const std::string& qos,
                                 PartitionIndex partition);

  void add_cap(JobCaps& caps, const void* holder, const TresLimit& limit, const Request& request,
               bool counts_loans);
  /// Adds those on one job to a holder's other limits, and takes over its limit on time.
  static std::vector<TresLimit> with_those_on_one_job(std::vector<TresLimit> all,
                                                      const Limits& limits, JobCaps& caps);

  const Site& site_;
  std::unordered_map<std::uint32_t, std::vector<Known>> by_user_;
  std::map<UseKey, JobCaps::Use> uses_;
};

/// What the job holds, or else what it asks for.
[[nodiscard]] Holding holding_of(const JobDetail& detail, const Cluster& cluster);

/// Whether a cap would hold the job, if it were submitted now.
[[nodiscard]] bool would_be_capped(const Snapshot& snapshot, const Site& site, Request request,
                                   PartitionIndex partition);

}  // namespace sjp
