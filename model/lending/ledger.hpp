// What running jobs hold under each cap, with the loans counted apart.
#pragma once

#include <map>

#include "model/room/submitter.hpp"
#include "model/slurm/holding.hpp"

namespace sjp {

/// The caps that a job meets under one QOS, in one partition.
class JobCaps {
 public:
  /// Counts a job that runs or is about to, as its owner's own or as a loan.
  void add(const Holding& held, bool is_lent) const;

  /// The job is within each cap and limit when nothing else runs.
  [[nodiscard]] bool allow_alone(const Holding& held, Seconds limit_s) const;
  /// It is within each cap if loans are left out, and if they are not.
  [[nodiscard]] bool allow_but_for_loans(const Holding& held) const { return allow(held, 0); }
  [[nodiscard]] bool allow_with_loans(const Holding& held) const { return allow(held, 1); }

  /// Whether Slurm counts a loan under any of them.
  [[nodiscard]] bool count_loans() const;
  /// Notes that the job waits on whichever caps loans have filled.
  void note_owed(const Holding& held) const;
  [[nodiscard]] bool has_owed_job() const;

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

  /// As if nothing ran.
  void clear();
  /// It lasts as long as the ledger.
  [[nodiscard]] const JobCaps& caps_of(const Request& request, const std::string& qos,
                                       PartitionIndex partition);

 private:
  using Owner = std::tuple<std::uint32_t, PartitionIndex, std::string, std::string>;
  /// The QOS or association, the scope, the user or account within that, and the resource.
  using UseKey = std::tuple<const void*, TresLimit::Scope, std::string, std::string>;

  [[nodiscard]] JobCaps work_out(const Request& request, const std::string& qos,
                                 PartitionIndex partition);

  const Site& site_;
  std::map<Owner, JobCaps, std::less<>> by_owner_;
  std::map<UseKey, JobCaps::Use> uses_;
};

/// Whether a cap would hold the job, if it were submitted now.
[[nodiscard]] bool would_be_capped(const Snapshot& snapshot, const Site& site, Request request,
                                   PartitionIndex partition);

}  // namespace sjp
