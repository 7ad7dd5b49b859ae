// What a job holds over all its nodes, as limits and billing count it.
#pragma once

#include "model/slurm/shape.hpp"

namespace sjp {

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

  [[nodiscard]] std::int64_t read(const Holding& held, const NamedCounts& licenses) const {
    if (kind_ == Kind::jobs) return 1;
    return kind_ == Kind::cpus ? held.tres.cpus : read_other(held, licenses);
  }
  [[nodiscard]] bool counts_nodes() const { return kind_ == Kind::nodes; }
  [[nodiscard]] bool counts_a_license() const { return kind_ == Kind::license; }

 private:
  enum class Kind : std::uint8_t { jobs, cpus, mem, nodes, gpus, billing, gres, license, nothing };

  [[nodiscard]] std::int64_t read_other(const Holding& held, const NamedCounts& licenses) const;

  Kind kind_ = Kind::jobs;
  std::size_t gres_ = 0;
  std::string license_;
};

}  // namespace sjp
