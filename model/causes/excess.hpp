// What running jobs hold only because of a setting, so that it can be named behind a shortage.
#pragma once

#include <array>

#include "model/slurm/holding.hpp"
#include "model/slurm/scheduler_config.hpp"

namespace sjp {

/// What one job holds, in CPUs or in MB, beyond what it asked for.
struct Excess {
  enum class Setting : std::uint8_t {
    none,
    exclusive_partition,
    select_linear,
    sockets,
    cores,
    cpus_per_gpu,
    exclusive_job,
    mem_per_gpu,
    mem_per_node,
  };

  Setting setting = Setting::none;
  std::int64_t amount = 0;
  /// The setting's own, where it has one.
  std::int64_t value = 0;
};

/// `node` is one of those on which the job has `held`.
[[nodiscard]] Excess excess_cpus(const SlurmConf& conf, const Partition& partition,
                                 const Node& node, const Holding& held, std::int32_t asked_cpus);
[[nodiscard]] Excess excess_memory(const SlurmConf& conf, const Partition& partition,
                                   const Holding& held, std::int64_t asked_mb);

/// The sums over the running jobs of each partition.
class Excesses {
 public:
  explicit Excesses(const Cluster& cluster) : cluster_(cluster) {}

  /// A job starts, or with a `sign` of -1 ends.
  void count(PartitionIndex partition, const Excess& excess, std::int32_t sign);

  /// In words, the setting that takes a good part of the partition's CPUs or memory, and of what a
  /// job needs; or nothing.
  [[nodiscard]] std::string_view on_cpus(PartitionIndex partition, const Tres& need) const;
  [[nodiscard]] std::string_view on_memory(PartitionIndex partition, const Tres& need) const;

 private:
  static constexpr std::size_t settings =
      static_cast<std::size_t>(Excess::Setting::mem_per_node) + 1;

  struct Sum {
    std::int64_t amount = 0;
    std::string words;
  };
  struct Sums {
    Tres capacity;
    std::array<Sum, settings> by_setting;
  };

  const Cluster& cluster_;
  /// Empty until a job has an excess.
  std::vector<Sums> by_partition_;
};

}  // namespace sjp
