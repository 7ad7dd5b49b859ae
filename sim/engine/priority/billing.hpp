// What a job holds in all, and what `TRESBillingWeights` make of it.
#pragma once

#include "model/slurm/scheduler_config.hpp"
#include "model/slurm/shape.hpp"
#include "model/slurm/tres_parse.hpp"

namespace sjp::engine {

/// Over all of a job's nodes.
struct Holding {
  Tres tres;
  std::int32_t nodes = 0;
  double billing = 0;
};

/// What the job would hold, were all its nodes like the first. It is not billed yet.
[[nodiscard]] Holding expected_holding(const Cluster& cluster, const Shape& shape);

/// A resource by Slurm's name for it, looked up once.
class Meter {
 public:
  /// `jobs` counts one for each job. A resource that the cluster lacks always reads zero.
  Meter(const Cluster& cluster, const std::string& tres);
  Meter() = default;

  [[nodiscard]] std::int64_t read(const Holding& held, const NamedCounts& licenses) const;
  [[nodiscard]] bool counts_nodes() const { return kind_ == Kind::nodes; }
  [[nodiscard]] bool counts_a_license() const { return kind_ == Kind::license; }

 private:
  enum class Kind : std::uint8_t { jobs, cpus, mem, nodes, gpus, billing, gres, license, nothing };

  Kind kind_ = Kind::jobs;
  std::size_t gres_ = 0;
  std::string license_;
};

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
