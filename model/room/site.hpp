// The cluster, its accounting and the settings, with indexes over them.
#pragma once

#include <memory>

#include "model/settings/settings.hpp"
#include "model/slurm/accounting.hpp"
#include "model/slurm/node_set.hpp"

namespace sjp {

/// Nodes of a partition that are alike when empty.
struct NodeKind {
  NodeIndex example = 0;
  /// Ascending.
  std::vector<NodeIndex> nodes;
  /// False for GPU nodes under `exclude_gpu_nodes`.
  bool scored = true;
};

struct PartitionFacts {
  /// The settings take it in, whether or not it has a node that is scored.
  bool is_included = false;
  bool managed = false;
  /// It is for debugging or preemptible.
  bool has_special_use = false;
  std::vector<NodeKind> kinds;
};

/// The part of the table that changes only with the configuration.
struct Site {
  Settings settings;
  Cluster cluster;
  Accounting accounting;

  // Derived by `make_site`, and not worth storing.
  std::vector<PartitionFacts> partitions;
  /// Whether each node is scored in some managed partition.
  std::vector<std::uint8_t> scored;
  /// Some nodes differ in `Weight`, or have GPUs (rule `weights`).
  bool ranks_nodes = false;
  /// Why no job may be tied to a node that has no room yet, or empty.
  std::string_view why_not_to_wait;
  /// Nodes with the same features, none of which can change. Filled only under `policy.features`.
  std::vector<std::vector<NodeIndex>> nodes_by_features;
  std::vector<NodeIndex> nodes_by_name;
  /// Positions of the users' associations.
  std::vector<std::uint32_t> associations_by_uid;
  /// Positions of the accounts' own associations.
  std::vector<std::uint32_t> accounts_by_name;

  [[nodiscard]] std::optional<NodeIndex> find_node(std::string_view name) const;
  /// Under `policy.features`: those that meet a `--constraint`, and always will.
  [[nodiscard]] NodeSet nodes_with(std::string_view constraint) const;
};

[[nodiscard]] std::shared_ptr<const Site> make_site(Settings settings, Cluster cluster,
                                                    Accounting accounting);

}  // namespace sjp
