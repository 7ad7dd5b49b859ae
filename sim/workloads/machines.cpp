#include "sim/workloads/machines.hpp"

#include <array>

namespace sjp {

PriorityPolicy default_priority() {
  return {.multifactor = true,
          .weight_age = 1000,
          .weight_fairshare = 10000,
          .weight_job_size = 10000,
          .weight_partition = 1000,
          .weight_qos = 10000};
}

Cluster uniform_cluster(std::int32_t count, const Resources& each) {
  Cluster cluster{.name = "uniform",
                  .partitions = {{.name = "main", .is_default = true}},
                  .allocation_unit = AllocationUnit::cpu,
                  .counts_memory = each.mem_mb > 0,
                  .weighs_age = true};
  for (NodeIndex node = 0; node < static_cast<NodeIndex>(count); ++node) {
    cluster.nodes.push_back({.name = "n" + std::to_string(node + 1), .capacity = each});
    cluster.partitions.front().nodes.push_back(node);
  }
  return cluster;
}

SlurmConf lab_machine() {
  SlurmConf conf{.cluster = uniform_cluster(16, {.cpus = 8, .gpus = 2}),
                 .priority = default_priority()};
  conf.cluster.name = "lab";
  return conf;
}

// The sizes are those of the batch nodes of Aalborg University's BioCloud, as it publishes them.
SlurmConf slim_fat_machine() {
  struct Row {
    int first;
    int last;
    std::int32_t cpus;
    std::int64_t mem_mb;
    PartitionIndex partition;
  };
  static constexpr std::array<Row, 8> rows{{{1, 1, 256, 1021540, 1},
                                            {2, 2, 192, 505529, 1},
                                            {3, 7, 192, 1021567, 1},
                                            {8, 8, 192, 2041663, 3},
                                            {9, 9, 256, 2041636, 3},
                                            {12, 13, 288, 1537338, 0},
                                            {14, 15, 288, 2311479, 2},
                                            {16, 17, 256, 1537407, 0}}};
  Cluster cluster{.name = "slimfat",
                  .allocation_unit = AllocationUnit::cpu,
                  .default_memory = {.mb = 512},
                  .enforce_part_limits = EnforcePartLimits::all,
                  .weighs_age = true};
  std::int32_t tier = 10;
  for (const char* name : {"slim1", "slim2", "fat1", "fat2"}) {
    cluster.partitions.push_back({.name = name, .priority_tier = tier--, .default_time_s = hour_s});
  }
  cluster.partitions.front().is_default = true;
  for (const Row& row : rows) {
    for (int number = row.first; number <= row.last; ++number) {
      cluster.partitions[row.partition].nodes.push_back(
          static_cast<NodeIndex>(cluster.nodes.size()));
      cluster.nodes.push_back({.name = (number < 10 ? "node0" : "node") + std::to_string(number),
                               .capacity = {.cpus = row.cpus, .mem_mb = row.mem_mb}});
    }
  }
  return {.cluster = std::move(cluster),
          .priority = {.multifactor = true,
                       .weight_age = 100,
                       .weight_fairshare = 800,
                       .weight_job_size = 1920,
                       .weight_qos = 1000,
                       .max_age_s = 3 * day_s}};
}

}  // namespace sjp
