#include "model/causes/excess.hpp"

#include <fmt/core.h>

#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// Of the cluster's own defaults for each GPU, only the names are kept.
bool has_default(const SlurmConf& conf, const Partition& partition, const std::string& key,
                 std::int64_t value) {
  const std::string own = lower_case(partition.other_sizing);
  const std::size_t at = own.find(lower_case(key) + "=");
  if (at == npos) return contains(conf.slight, key) || contains(conf.slight, "JobDefaults");
  const std::size_t from = at + key.size() + 1;
  return own.substr(from, own.find_first_of(" ,", from) - from) == std::to_string(value);
}

std::string words_for(const Excess& excess, const Partition& partition) {
  switch (excess.setting) {
    case Excess::Setting::exclusive_partition:
      return "OverSubscribe=EXCLUSIVE of the partition " + partition.name +
             ", so small jobs hold whole nodes";
    case Excess::Setting::select_linear:
      return "SelectType=select/linear, so small jobs hold whole nodes";
    case Excess::Setting::sockets:
      return "CR_Socket in SelectTypeParameters, so small jobs hold whole sockets";
    case Excess::Setting::cores:
      return fmt::format("CR_Core in SelectTypeParameters, so jobs hold all {} threads of a core",
                         excess.value);
    case Excess::Setting::cpus_per_gpu:
      return fmt::format("DefCpuPerGPU={}, which jobs that state no CPUs get", excess.value);
    case Excess::Setting::exclusive_job:
      return "jobs that hold whole nodes and ask for less, as under --exclusive";
    case Excess::Setting::mem_per_gpu:
      return fmt::format("DefMemPerGPU={}, which jobs that state no memory get", excess.value);
    case Excess::Setting::mem_per_node:
      return fmt::format("DefMemPerNode={}, which jobs that state no memory get", excess.value);
    case Excess::Setting::none:
      break;
  }
  return {};
}

template <class Sum>
std::string_view weightiest(std::span<const Sum> sums, std::int64_t capacity, std::int64_t need) {
  const Sum& most = *std::ranges::max_element(sums, {}, &Sum::amount);
  const bool matters = 10 * most.amount >= capacity && 2 * most.amount >= need;
  return matters ? std::string_view(most.words) : std::string_view();
}

constexpr auto first_on_memory = static_cast<std::size_t>(Excess::Setting::mem_per_gpu);

}  // namespace

Excess excess_cpus(const SlurmConf& conf, const Partition& partition, const Node& node,
                   const Holding& held, std::int32_t asked_cpus) {
  const auto [cpus, gpus] = std::pair(held.tres.cpus, held.tres.gpus);
  const auto by = [&](Excess::Setting setting, std::int64_t value = 0) {
    return Excess{setting, cpus - asked_cpus, value};
  };
  if (cpus <= asked_cpus) return {};
  const AllocationUnit unit = conf.cluster.allocation_unit;
  if (partition.over_subscribe == OverSubscribe::exclusive)
    return by(Excess::Setting::exclusive_partition);
  if (unit == AllocationUnit::node) return by(Excess::Setting::select_linear);
  if (gpus > 0 && cpus % gpus == 0 && has_default(conf, partition, "DefCpuPerGPU", cpus / gpus))
    return by(Excess::Setting::cpus_per_gpu, cpus / gpus);
  const std::int64_t unit_cpus = size_of(conf.cluster, node).unit_cpus;
  if (unit == AllocationUnit::core && cpus <= asked_cpus * unit_cpus)
    return by(Excess::Setting::cores, unit_cpus);
  if (unit == AllocationUnit::socket && cpus - asked_cpus < unit_cpus * held.nodes)
    return by(Excess::Setting::sockets);
  return cpus == std::int64_t{node.capacity.cpus} * held.nodes ? by(Excess::Setting::exclusive_job)
                                                               : Excess{};
}

Excess excess_memory(const SlurmConf& conf, const Partition& partition, const Holding& held,
                     std::int64_t asked_mb) {
  const auto [mb, gpus] = std::pair(held.tres.mem_mb, held.tres.gpus);
  // ReqTRES shows another default than the one that such a job gets.
  if (gpus > 0 && mb != asked_mb && mb % gpus == 0 &&
      has_default(conf, partition, "DefMemPerGPU", mb / gpus))
    return {Excess::Setting::mem_per_gpu, mb, mb / gpus};
  const Memory usual = default_memory(conf.cluster, partition);
  if (usual.mb > 0 && !usual.per_cpu && mb == usual.mb * held.nodes)
    return {Excess::Setting::mem_per_node, mb, usual.mb};
  return {};
}

void Excesses::count(PartitionIndex partition, const Excess& excess, std::int32_t sign) {
  if (excess.setting == Excess::Setting::none) return;
  if (by_partition_.empty()) {
    for (const Partition& one : cluster_.partitions) {
      Tres& capacity = by_partition_.emplace_back().capacity;
      for (const NodeIndex node : one.nodes) capacity += cluster_.nodes[node].capacity;
    }
  }
  Sum& sum = by_partition_[partition].by_setting.at(static_cast<std::size_t>(excess.setting));
  sum.amount += sign * excess.amount;
  if (sum.words.empty()) sum.words = words_for(excess, cluster_.partitions[partition]);
}

std::string_view Excesses::on_cpus(PartitionIndex partition, const Tres& need) const {
  if (by_partition_.empty()) return {};
  const Sums& sums = by_partition_[partition];
  return weightiest(std::span<const Sum>(sums.by_setting).first(first_on_memory),
                    sums.capacity.cpus, need.cpus);
}

std::string_view Excesses::on_memory(PartitionIndex partition, const Tres& need) const {
  if (by_partition_.empty()) return {};
  const Sums& sums = by_partition_[partition];
  return weightiest(std::span<const Sum>(sums.by_setting).subspan(first_on_memory),
                    sums.capacity.mem_mb, need.mem_mb);
}

}  // namespace sjp
