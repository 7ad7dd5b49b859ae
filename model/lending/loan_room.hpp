// Rule `loan-room`: the room that may be lent to jobs above their caps.
#pragma once

#include <map>

#include "model/room/table.hpp"
#include "model/slurm/holding.hpp"

namespace sjp {

class LoanRoom {
 public:
  struct Loan {
    std::vector<NodeAllocation> shares;
    Holding held;
  };

  LoanRoom(const Snapshot& snapshot, const Table& table, Time now);

  /// Where the job could start now, in the first of its partitions that can spare the room.
  [[nodiscard]] std::optional<Loan> find(const Request& request);
  void take(const Loan& loan);
  /// For a job that has its loan, and has not started yet.
  void keep_for(const Request& request);

 private:
  /// Of a partition's nodes in service. `idle` is what is free and that no job under its cap waits
  /// for.
  struct Pool {
    Tres capacity;
    Tres idle;
    Tres idle_at_first;
  };

  Pool& pool_of(PartitionIndex partition);
  [[nodiscard]] Tres waiting_for(const Partition& partition) const;
  [[nodiscard]] double share(const Pool& pool, const Tres& idle, const Request& request) const;
  [[nodiscard]] std::optional<Loan> fit(const Partition& partition, const Request& request) const;

  const Site& site_;
  Time now_;
  Room room_;
  /// By the partition that they list.
  std::map<std::string, Tres> waiting_;
  std::map<PartitionIndex, Pool> pools_;
};

}  // namespace sjp
