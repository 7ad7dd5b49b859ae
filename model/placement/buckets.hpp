// Rule `buckets`: the partitions that suit a typical job of each size.
#pragma once

#include "model/room/table.hpp"

namespace sjp {

struct BucketRow {
  /// Each counts the edges at or below the value. The time bucket does not change the loss.
  std::size_t mem_bucket = 0;
  std::size_t cpu_bucket = 0;
  Tres typical;
  /// Parallel to the cluster's partitions: the least loss, for a managed one with room.
  std::vector<std::optional<double>> costs;
  Names allowed;
};

/// Every bucket, for people to read. `place` works out only the row that it needs.
[[nodiscard]] std::vector<BucketRow> bucket_rows(const Table& table);

/// The row of a job of exactly this shape.
[[nodiscard]] BucketRow row_for_shape(const Table& table, const Tres& shape);

[[nodiscard]] std::size_t bucket_of(const std::vector<double>& edges, double value);
[[nodiscard]] Tres typical_job(const BucketSettings& buckets, std::size_t mem_bucket,
                               std::size_t cpu_bucket);

}  // namespace sjp
