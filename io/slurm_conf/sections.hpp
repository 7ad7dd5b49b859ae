// The steps from the lines of slurm.conf to a `SlurmConf`.
#pragma once

#include <unordered_map>

#include "io/slurm_conf/keys.hpp"

namespace sjp::slurm_conf {

inline constexpr std::size_t max_partitions = 10'000;

/// The lines, sorted by kind. Nodes and partitions have their `DEFAULT` lines filled in.
struct Sections {
  Values cluster;
  /// Overrides of single scheduler parameters.
  std::vector<Value> scheduler;
  std::vector<Values> nodes;
  std::vector<Values> down_nodes;
  std::vector<Values> node_sets;
  std::vector<Values> partitions;
  std::vector<Values> switches;
};

/// Finds the nodes that lists and sets name.
class NodeFinder {
 public:
  NodeFinder(const std::vector<Node>& nodes, const std::vector<Values>& node_sets);

  /// Of host ranges, sets and `ALL`: ascending, without repeats. An unknown name is refused unless
  /// `lenient`.
  [[nodiscard]] std::vector<NodeIndex> find(const Value& list, bool lenient = false);

 private:
  void spend(const Value& list, std::size_t names);

  std::size_t node_count_;
  std::unordered_map<std::string, NodeIndex> indexes_;
  std::unordered_map<std::string, std::vector<NodeIndex>> sets_;
  /// Bounds the work of a file that names many large ranges.
  std::size_t names_left_ = 20'000'000;
};

[[nodiscard]] Names expand_names(const Value& list);

void read_cluster_policy(const Values& values, Cluster& cluster, Warnings& warnings);
[[nodiscard]] PriorityPolicy read_priority(const Values& values, Warnings& warnings);
[[nodiscard]] SchedulerPolicy read_scheduler(const Sections& sections, Warnings& warnings);
[[nodiscard]] PreemptPolicy read_preemption(const Values& values, Warnings& warnings);

/// Fills in the nodes, in the controller's order, and those that are unavailable.
void read_nodes(const Sections& sections, SlurmConf& conf, Warnings& warnings);
void read_topology(const Sections& sections, NodeFinder& finder, Cluster& cluster,
                   Warnings& warnings);
void read_partitions(const Sections& sections, NodeFinder& finder, Cluster& cluster,
                     Warnings& warnings);

}  // namespace sjp::slurm_conf
