// From the names of generic resources to their positions in `Tres::gres`.
#pragma once

#include "model/slurm/cluster.hpp"

namespace sjp {

/// Adds the names of a node's resources to the table, and returns those that cannot be counted:
/// shares of a GPU, resources that are not consumed or too many, and all that a full table lacks.
Names learn_gres(Names& table, const NamedCounts& of_node);

/// Without what the table does not name.
[[nodiscard]] Gres gres_of(const Names& table, const NamedCounts& counts);

/// Whether `gres_of` is the whole of it.
[[nodiscard]] bool counts_all(const Names& table, const NamedCounts& counts);

}  // namespace sjp
