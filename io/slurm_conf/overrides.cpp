#include "io/slurm_conf/overrides.hpp"

#include <set>

#include "model/slurm/hostlist.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp::slurm_conf {
namespace {

void override_partitions(const std::string& name, const Value& value, Sections& sections) {
  bool is_known = false;
  for (Values& partition : sections.partitions) {
    if (name != "DEFAULT" && partition.text("PartitionName") != name) continue;
    replace_value(partition, value);
    is_known = true;
  }
  if (!is_known) throw UsageError("slurm.conf has no partition " + quoted_text(name));
}

/// A line that has other nodes too is split in two.
void override_nodes(const std::string& range, const Value& value, Sections& sections) {
  const std::optional<Names> named = try_expand_hostlist(range, max_cluster_nodes);
  if (!named) throw UsageError(quoted_text(range) + " is not a node or a range of nodes");
  const bool is_for_all = range == "DEFAULT";
  std::set<std::string> missing(named->begin(), named->end());
  std::vector<Values> split_off;
  for (Values& line : sections.nodes) {
    const Value name = *line.find("NodeName");
    Names inside;
    Names outside;
    for (const std::string& node : expand_names(name))
      (is_for_all || missing.erase(node) > 0 ? inside : outside).push_back(node);
    if (inside.empty()) continue;
    if (!outside.empty())
      split_off.emplace_back(line).set({name.key, compress_hostlist(outside), name.origin});
    line.set({name.key, compress_hostlist(inside), name.origin});
    replace_value(line, value);
  }
  std::ranges::move(split_off, std::back_inserter(sections.nodes));
  if (!is_for_all && !missing.empty())
    throw UsageError("slurm.conf has no node " + quoted_text(*missing.begin()));
}

}  // namespace

void replace_value(Values& values, const Value& value) {
  const std::string key = lower_case(value.key);
  if (key.ends_with("mempercpu")) values.erase(key.substr(0, 3) + "MemPerNode");
  if (key.ends_with("mempernode")) values.erase(key.substr(0, 3) + "MemPerCPU");
  // Slurm overrules a count of CPUs that does not fit the layout.
  const Names layout = {"boards", "sockets", "socketsperboard", "corespersocket"};
  if (key == "cpus") std::ranges::for_each(layout, [&](const auto& part) { values.erase(part); });
  if (contains(layout, key)) values.erase("CPUs");
  // The old `Priority` sets two keys.
  if (const Value* const both = values.find("Priority");
      both != nullptr && key.starts_with("priority")) {
    for (const char* each : {"PriorityTier", "PriorityJobFactor"})
      values.set({each, both->text, both->origin});
    values.erase("Priority");
  }
  values.set(value);
}

void override_machine(Value value, Sections& sections, Warnings& warnings) {
  const std::size_t first = value.key.find('.') + 1;
  const std::size_t last = value.key.rfind('.');
  const std::string kind = lower_case(value.key.substr(0, first - 1));
  if (last < first)
    throw UsageError("write " + kind + ".NAME.KEY=VALUE, not " + quoted_text(value.key));
  const std::string name = value.key.substr(first, last - first);
  value.key.erase(0, last + 1);
  if (equal_ignoring_case(value.key, "Feature")) value.key = "Features";
  const Scope scope = kind == "node" ? Scope::node : Scope::partition;
  if (bearing_of(scope, value.key) == Bearing::unknown) {
    throw UsageError(quoted_text(value.key) + " is not a key of a " + kind + "; the nearest is " +
                     nearest_name(value.key, key_names(scope)));
  }
  warnings.check(scope, value);
  (scope == Scope::node ? override_nodes : override_partitions)(name, value, sections);
}

Line without_partitions(const Line& line, std::vector<AddedNodes>& added) {
  if (first_key(line.text) != "nodename") return line;
  const std::vector<Value> pairs = split_pairs(line);
  AddedNodes& nodes = added.emplace_back(AddedNodes{expand_names(pairs.front())});
  Names kept;
  for (const Value& value : pairs) {
    if (equal_ignoring_case(value.key, "Partitions") ||
        equal_ignoring_case(value.key, "Partition")) {
      nodes.partitions = value.list();
    } else {
      kept.push_back(pair_text(value));
    }
  }
  return {line.origin, join(kept, " ")};
}

void join_partitions(const std::vector<AddedNodes>& added, Cluster& cluster, Warnings& warnings) {
  for (const auto& [names, partitions] : added) {
    const std::set<std::string> wanted(names.begin(), names.end());
    std::vector<NodeIndex> nodes;
    for (NodeIndex node = 0; node < cluster.nodes.size(); ++node) {
      if (wanted.contains(cluster.nodes[node].name)) nodes.push_back(node);
    }
    Names joined = partitions;
    if (joined.empty() && std::ranges::none_of(cluster.partitions, [&](const Partition& one) {
          return std::ranges::includes(one.nodes, nodes);
        })) {
      joined = {cluster.partitions[cluster.default_partition().value_or(0)].name};
      warnings.add(quoted_text(compress_hostlist(names)) + " joins the partition " + joined[0] +
                   ": Partitions= on its line names others");
    }
    for (const std::string& name : joined) {
      const auto partition = cluster.find_partition(name);
      if (!partition) throw UsageError("--add: slurm.conf has no partition " + quoted_text(name));
      std::vector<NodeIndex> all;
      std::ranges::set_union(cluster.partitions[*partition].nodes, nodes, std::back_inserter(all));
      cluster.partitions[*partition].nodes = std::move(all);
    }
  }
}

}  // namespace sjp::slurm_conf
