// Slurm's host ranges, such as `node[01-04,07],rack[1-2]n[1-8]`.
#pragma once

#include "model/slurm/cluster.hpp"

namespace sjp {

/// Four times the most that Slurm supports.
inline constexpr std::size_t max_cluster_nodes = std::size_t{1} << 18U;
/// Sixteen times the most nodes that Slurm supports.
inline constexpr std::size_t max_hosts = std::size_t{1} << 20U;
inline constexpr std::size_t max_host_name_bytes = 255;

/// The names in the order written, with any repeats. Commas and blanks separate them.
/// Throws `Error` if the text is malformed or stands for more than `limit` names.
[[nodiscard]] Names expand_hostlist(std::string_view text, std::size_t limit = max_hosts);

/// The same, with nothing in place of the error.
[[nodiscard]] std::optional<Names> try_expand_hostlist(std::string_view text,
                                                       std::size_t limit = max_hosts);

/// Folds neighbours that differ only in a final number. It expands to the same names in the same
/// order.
[[nodiscard]] std::string compress_hostlist(const Names& hosts);

}  // namespace sjp
