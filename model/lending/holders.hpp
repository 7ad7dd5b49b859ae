// What the running jobs hold, under caps and on loan, kept up from one read of the queue to the
// next.
#pragma once

#include "model/lending/ledger.hpp"
#include "model/lending/loan_room.hpp"
#include "model/lending/run_times.hpp"

namespace sjp {

class Holders {
 public:
  /// It counts the running jobs in the ledger.
  Holders(const Site& site, const Layout& layout, Ledger& ledger)
      : site_(site), layout_(layout), ledger_(ledger), lent_(site.cluster.partitions.size()) {}

  /// Reads only the jobs that differ from the last queue's.
  void see(const std::shared_ptr<const Queue>& queue);

  /// By partition. Jobs that were owed their loan are not in it.
  [[nodiscard]] std::vector<LoanRoom::Lent> lent(const RunTimes& run_times) const;
  [[nodiscard]] std::int64_t lent_cpus_of(std::uint32_t uid) const;
  /// Whether Slurm counts any loan against a cap, so that a job may be owed one.
  [[nodiscard]] bool loans_count() const { return loans_that_count_ > 0; }

 private:
  struct Borrowed {
    std::int64_t cpus = 0;
    std::int32_t loans = 0;
    /// By partition: what the loans with a limit of a day or more hold.
    boost::container::flat_map<PartitionIndex, Amounts> maybe_long;
  };

  void count(const Job& job, std::int32_t sign);
  void count_borrowed(const JobDetail& detail, const Partition& partition, std::int32_t sign);

  const Site& site_;
  const Layout& layout_;
  Ledger& ledger_;
  std::shared_ptr<const Queue> last_;
  /// Without `likely_long`, which turns on the time.
  std::vector<LoanRoom::Lent> lent_;
  std::map<std::uint32_t, Borrowed> by_user_;
  std::int32_t loans_that_count_ = 0;
};

}  // namespace sjp
