// Changes to the nodes and partitions of a slurm.conf, made without editing it.
#pragma once

#include "io/slurm_conf/sections.hpp"

namespace sjp::slurm_conf {

/// Sets the value, and takes away those that would overrule it.
void replace_value(Values& values, const Value& value);

/// `partition.NAME.KEY` or `node.NAME.KEY`. A node's name may be a host range, and `DEFAULT` stands
/// for all of either kind.
void override_machine(Value value, Sections& sections, Warnings& warnings);

struct AddedNodes {
  Names nodes;
  Names partitions;
};

/// A `NodeName=` line is noted in `added`, and loses its `Partitions=`.
[[nodiscard]] Line without_partitions(const Line& line, std::vector<AddedNodes>& added);
void join_partitions(const std::vector<AddedNodes>& added, Cluster& cluster, Warnings& warnings);

}  // namespace sjp::slurm_conf
