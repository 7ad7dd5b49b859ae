#pragma once

#include <optional>

#include "model/slurm/cluster.hpp"

namespace sjp {

/// The figures behind a placement, for people.
struct Explanation {
  struct PartitionRow {
    std::string name;
    std::int32_t tier = 0;
    /// The filter that barred it and why, or empty.
    std::string_view filter;
    std::string barred;
    std::int32_t nodes_with_room = 0;
    /// The least loss of the bucket's typical job, if that has room.
    std::optional<double> cost;
    bool chosen = false;
  };
  struct NodeRow {
    std::string name;
    Tres free;
    double loss = 0;
    double mismatch = 0;
    bool finalist = false;
  };

  std::vector<PartitionRow> partitions;
  /// The candidates for a pin, best first.
  std::vector<NodeRow> nodes;
  /// What decided, a plain sentence to a step.
  Names steps;
};

}  // namespace sjp
