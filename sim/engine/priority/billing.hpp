// What `TRESBillingWeights` make of what a job holds.
#pragma once

#include "model/slurm/holding.hpp"
#include "model/slurm/scheduler_config.hpp"
#include "model/slurm/tres_parse.hpp"

namespace sjp::engine {

class Billing {
 public:
  explicit Billing(const SlurmConf& conf);

  /// For each second. Without weights it is the CPUs.
  [[nodiscard]] double of(PartitionIndex partition, const Holding& held,
                          const NamedCounts& licenses) const {
    return weights_[partition].empty() ? held.tres.cpus : weighted(partition, held, licenses);
  }

 private:
  [[nodiscard]] double weighted(PartitionIndex partition, const Holding& held,
                                const NamedCounts& licenses) const;

  bool takes_dearest_;
  std::vector<std::vector<std::pair<Meter, double>>> weights_;
};

}  // namespace sjp::engine
