#include "model/slurm/cluster.hpp"

#include "model/util/strings.hpp"

namespace sjp {

constexpr std::int64_t most_gres = std::numeric_limits<Gres::value_type>::max();

std::optional<PartitionIndex> Cluster::find_partition(std::string_view partition) const {
  for (PartitionIndex index = 0; index < partitions.size(); ++index) {
    if (partitions[index].name == partition) return index;
  }
  return std::nullopt;
}

std::optional<PartitionIndex> Cluster::default_partition() const {
  for (PartitionIndex index = 0; index < partitions.size(); ++index) {
    if (partitions[index].is_default) return index;
  }
  return std::nullopt;
}

Tres Cluster::capacity() const {
  Tres total;
  for (const Node& node : nodes) {
    // Narrow counts stop at their largest value.
    total.combine(node.capacity, []<class Count>(Count sum, Count more) {
      return static_cast<Count>(sum +
                                std::min<Count>(more, std::numeric_limits<Count>::max() - sum));
    });
  }
  return total;
}

std::string preempt_mode_among(const Names& words) {
  for (const char* name : {"SUSPEND", "REQUEUE", "CANCEL"}) {
    if (contains(words, lower_case(name))) return name;
  }
  return {};
}

bool share_a_node(const Partition& one, const Partition& other) {
  return std::ranges::any_of(
      other.nodes, [&](NodeIndex node) { return std::ranges::binary_search(one.nodes, node); });
}

bool is_preemptible(const Cluster& cluster, const Partition& partition) {
  if (cluster.preempt_type != "partition_prio" || partition.preempt_mode.empty()) return false;
  return std::ranges::any_of(cluster.partitions, [&](const Partition& other) {
    return other.priority_tier > partition.priority_tier && share_a_node(partition, other);
  });
}

std::string_view special_use_of(const Cluster& cluster, const Partition& partition) {
  if (partition.is_default) return {};
  const Partition& usual = cluster.partitions[cluster.default_partition().value_or(0)];
  const std::string name = lower_case(partition.name);
  const auto is_in_name = [&](const char* word) { return name.find(word) != std::string::npos; };
  if (is_in_name("scavenge") || is_in_name("preempt") ||
      (is_preemptible(cluster, partition) && !is_preemptible(cluster, usual)))
    return "preemptible";
  const bool is_brief = partition.max_time_s <= hour_s && usual.max_time_s > hour_s;
  return is_in_name("debug") || is_in_name("devel") || is_brief ? "for debugging" : "";
}

Names learn_gres(Names& table, const NamedCounts& of_node) {
  Names left_out;
  for (const NamedCount& gres : of_node) {
    const std::string kind = gres.name.substr(0, gres.name.find(':'));
    const auto is_not_consumed = [&](const NamedCount& one) {
      return one.name.starts_with(kind + ":") && one.name.ends_with(":no_consume");
    };
    const bool is_known = contains(table, gres.name);
    if (kind == "mps" || kind == "shard" || gres.count > most_gres ||
        std::ranges::any_of(of_node, is_not_consumed) ||
        (!is_known && table.size() == Gres().size())) {
      left_out.push_back(gres.name);
    } else if (!is_known) {
      table.push_back(gres.name);
    }
  }
  return left_out;
}

Gres gres_of(const Names& table, const NamedCounts& counts) {
  Gres gres{};
  for (const auto& [name, count] : counts) {
    const auto at = static_cast<std::size_t>(std::ranges::find(table, name) - table.begin());
    if (at < table.size()) gres.at(at) = static_cast<Gres::value_type>(std::min(count, most_gres));
  }
  return gres;
}

bool counts_all(const Names& table, const NamedCounts& counts) {
  return std::ranges::all_of(counts, [&](const NamedCount& one) {
    return one.count <= most_gres && contains(table, one.name);
  });
}

}  // namespace sjp
