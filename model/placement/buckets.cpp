#include "model/placement/buckets.hpp"

#include <algorithm>
#include <cmath>

#include "model/placement/candidates.hpp"

namespace sjp {
namespace {

double typical_value(const std::vector<double>& edges, std::size_t bucket) {
  if (edges.empty()) return 1;
  if (bucket == 0) return edges.front() / 2;
  if (bucket >= edges.size()) return edges.back() * 1.5;
  return std::sqrt(edges[bucket - 1] * edges[bucket]);
}

/// Every managed partition, whoever asks.
Eligibility offer_to_anyone(const Site& site) {
  Eligibility eligible;
  for (PartitionIndex index = 0; index < site.partitions.size(); ++index) {
    if (!site.partitions[index].managed) continue;
    eligible.options.push_back({.partition = index});
    eligible.options.back().needs.resize(site.partitions[index].kinds.size());
  }
  return eligible;
}

BucketRow row_of(const Candidates& candidates, const Tres& shape) {
  const Site& site = *candidates.table.site;
  const std::vector<EligiblePartition>& options = candidates.eligible.options;
  BucketRow row{.typical = shape};
  row.costs.resize(site.partitions.size());
  const Tres need = as_counted(site.cluster, shape);
  const Costs costs = candidates.costs(need);
  for (std::size_t option = 0; option < costs.size(); ++option) {
    if (costs[option] != no_room_loss) row.costs[options[option].partition] = costs[option];
  }
  std::vector<std::size_t> allowed = cheap_enough(costs, site.settings.policy.tolerance, need.cpus);
  if (allowed.empty()) {
    const Costs when_empty =
        candidates_when_empty(candidates.table, candidates.eligible, candidates.now).costs(need);
    allowed = cheap_enough(when_empty, no_room_loss, need.cpus);
  }
  for (const std::size_t option : allowed) {
    row.allowed.push_back(site.cluster.partitions[options[option].partition].name);
  }
  return row;
}

}  // namespace

std::size_t bucket_of(const std::vector<double>& edges, double value) {
  return static_cast<std::size_t>(std::ranges::upper_bound(edges, value) - edges.begin());
}

Tres typical_job(const BucketSettings& buckets, std::size_t mem_bucket, std::size_t cpu_bucket) {
  const double cpus = std::clamp(std::floor(typical_value(buckets.cpus, cpu_bucket)), 1.0, 1e6);
  return {.cpus = static_cast<std::int32_t>(cpus),
          .mem_mb = std::llround(cpus * typical_value(buckets.mem_per_cpu, mem_bucket))};
}

BucketRow row_for_shape(const Table& table, const Tres& shape) {
  const Eligibility eligible = offer_to_anyone(*table.site);
  return row_of(candidates_now(table, table.load->room, eligible, 0, table.nodes_read_at), shape);
}

std::vector<BucketRow> bucket_rows(const Table& table) {
  const BucketSettings& buckets = table.site->settings.policy.buckets;
  const Eligibility eligible = offer_to_anyone(*table.site);
  const Candidates candidates =
      candidates_now(table, table.load->room, eligible, 0, table.nodes_read_at);
  std::vector<BucketRow> rows;
  for (std::size_t mem = 0; mem <= buckets.mem_per_cpu.size(); ++mem) {
    for (std::size_t cpu = 0; cpu <= buckets.cpus.size(); ++cpu) {
      BucketRow& row = rows.emplace_back(row_of(candidates, typical_job(buckets, mem, cpu)));
      row.mem_bucket = mem;
      row.cpu_bucket = cpu;
    }
  }
  return rows;
}

}  // namespace sjp
