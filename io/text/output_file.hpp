#pragma once

#include <functional>
#include <iosfwd>

#include "model/slurm/cluster.hpp"

namespace sjp {

/// Throws now what would go wrong after a long run, and touches nothing.
void check_output_path(const std::string& path, const Names& inputs);

/// A regular file appears whole or not at all. Throws `Error`.
void write_file(const std::string& path, const std::function<void(std::ostream&)>& write);

}  // namespace sjp
