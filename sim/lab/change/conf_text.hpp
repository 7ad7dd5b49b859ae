// What the site's slurm.conf says, in its own words. A change that is to be pasted starts from
// them.
#pragma once

#include <optional>

#include "io/slurm_conf/values.hpp"

namespace sjp {

using ConfPairs = std::vector<slurm_conf::Value>;

/// The lines that begin with no node or partition. Of a key that is given twice, the last stands.
[[nodiscard]] ConfPairs cluster_pairs(const SlurmConfText& conf);
/// Each with what it takes from `DEFAULT`, and without its name. They are as slurm.conf takes them,
/// also where the text came from scontrol.
[[nodiscard]] ConfPairs partition_pairs(const SlurmConfText& conf, const std::string& partition);
[[nodiscard]] ConfPairs node_pairs(const SlurmConfText& conf, const std::string& node);

[[nodiscard]] std::optional<std::string> value_in(const ConfPairs& pairs, std::string_view key);
void set_pair(ConfPairs& pairs, const std::string& key, const std::string& text);
void drop_pairs(ConfPairs& pairs, const Names& keys);
[[nodiscard]] std::string conf_line(const ConfPairs& pairs);

}  // namespace sjp
