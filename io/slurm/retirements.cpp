#include "io/slurm/retirements.hpp"

#include <algorithm>

#include "io/slurm_conf/slurm_conf.hpp"
#include "model/util/error.hpp"

namespace sjp::slurm {

void Retirements::Names::see(std::set<std::string> present) {
  gone.clear();
  std::ranges::set_difference(once, present, std::inserter(gone, gone.end()));
  once.merge(present);
}

void Retirements::read(const std::string& conf_path) try {
  const SlurmConfText text = load_slurm_conf(conf_path);
  if (std::ranges::equal(text.lines, lines_, {}, &SlurmConfText::Line::text)) return;
  lines_.clear();
  for (const SlurmConfText::Line& line : text.lines) lines_.push_back(line.text);

  const Cluster cluster = interpret_slurm_conf(text).cluster;
  const auto names_of = [](const auto& items) {
    std::set<std::string> names;
    for (const auto& item : items) names.insert(item.name);
    return names;
  };
  nodes_.see(names_of(cluster.nodes));
  partitions_.see(names_of(cluster.partitions));
  read_ = {};
} catch (const Error&) {
  return;
}

Snapshot Retirements::applied_to(Snapshot snapshot) {
  if (nodes_.gone.empty() && partitions_.gone.empty()) return snapshot;
  if (snapshot.cluster != read_.cluster) {
    Cluster cluster = *snapshot.cluster;
    for (Partition& partition : cluster.partitions) {
      if (partitions_.gone.contains(partition.name)) partition.state = PartitionState::drain;
    }
    shown_.cluster = std::make_shared<const Cluster>(std::move(cluster));
  }
  if (snapshot.nodes != read_.nodes || snapshot.cluster != read_.cluster) {
    NodeStates states = *snapshot.nodes;
    for (NodeIndex node = 0; node < states.size(); ++node) {
      if (nodes_.gone.contains(snapshot.cluster->nodes[node].name))
        states[node].condition = NodeCondition::unavailable;
    }
    shown_.nodes = std::make_shared<const NodeStates>(std::move(states));
  }
  read_ = {.cluster = snapshot.cluster, .nodes = snapshot.nodes};
  snapshot.cluster = shown_.cluster;
  snapshot.nodes = shown_.nodes;
  return snapshot;
}

}  // namespace sjp::slurm
