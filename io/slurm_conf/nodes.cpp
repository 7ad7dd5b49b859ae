// NodeName lines, and the switches above them.
#include <algorithm>
#include <set>

#include "io/slurm_conf/scontrol.hpp"
#include "io/slurm_conf/sections.hpp"
#include "model/slurm/hostlist.hpp"
#include "model/slurm/tres_parse.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp::slurm_conf {
namespace {

/// Slurm keeps a node's counts in 16 bits.
constexpr std::int32_t max_per_node = 65535;
constexpr std::size_t max_features_bytes = 64 << 20;

struct Layout {
  std::int64_t cpus = 1;
  std::int64_t sockets = 1;
  std::int64_t cores_per_socket = 1;
  std::int64_t threads = 1;

  [[nodiscard]] std::int64_t cores() const { return sockets * cores_per_socket; }
  /// Where CPUs count cores, threads are not scheduled.
  [[nodiscard]] std::int64_t cpus_per_core() const { return cpus > cores() ? threads : 1; }
};

/// Works out what the line leaves out, and overrules a CPU count that fits no layout, as slurmctld
/// does.
Layout read_layout(const Values& values, Warnings& warnings) {
  const auto count = [&](const char* key) -> std::int64_t {
    return std::max(1, values.count(key, 1, max_per_node));
  };
  const char* const cpus_key = values.has("CPUs") ? "CPUs" : "Procs";
  const bool states_cpus = values.has(cpus_key);
  Layout layout{count(cpus_key), count("Boards"), count("CoresPerSocket"), count("ThreadsPerCore")};
  const std::int64_t per_socket = layout.cores_per_socket * layout.threads;
  if (values.has("SocketsPerBoard")) {
    layout.sockets *= count("SocketsPerBoard");
  } else if (values.has("Sockets")) {
    layout.sockets = count("Sockets");
  } else if (states_cpus && layout.cpus % per_socket == 0) {
    layout.sockets = layout.cpus / per_socket;
  }
  const Value& name = *values.find("NodeName");
  if (layout.sockets > max_per_node || layout.sockets * per_socket > max_per_node) {
    name.refuse("has more than " + counted(max_per_node, "CPU"));
  }
  const std::int64_t all_threads = layout.sockets * per_socket;
  const bool fits =
      layout.cpus == layout.sockets || layout.cpus == layout.cores() || layout.cpus == all_threads;
  if (states_cpus && !fits) {
    warnings.add(name.origin + ": CPUs=" + std::to_string(layout.cpus) +
                 " fits neither sockets, cores nor threads, so Slurm takes " +
                 std::to_string(all_threads));
  }
  if (!states_cpus || !fits) layout.cpus = all_threads;
  return layout;
}

std::int64_t specialised_cores(const Values& values, const Layout& layout) {
  if (const Value* const list = values.find("CPUSpecList")) {
    const auto cpus = try_expand_hostlist("[" + list->text + "]", max_per_node);
    if (!cpus) list->refuse("is not a list of CPU numbers");
    std::set<std::int64_t> cores;
    for (const std::string& cpu : *cpus) {
      cores.insert(parse_number<std::int64_t>(cpu).value_or(0) / layout.cpus_per_core());
    }
    return std::ssize(cores);
  }
  const std::int64_t cores = values.count("CoreSpecCount", 0, max_per_node);
  return cores >= layout.cores() ? 1 : cores;
}

Node read_shape(const Values& values, Names& gres_table, Warnings& warnings) {
  const Layout layout = read_layout(values, warnings);
  const std::int64_t kept_cpus = specialised_cores(values, layout) * layout.cpus_per_core();
  const std::int64_t mem_mb = values.number("RealMemory", 1, max_mem_mb);
  const std::int64_t kept_mb = values.number("MemSpecLimit", 0, max_mem_mb);
  Node node{.capacity = {.cpus = static_cast<std::int32_t>(
                             std::max<std::int64_t>(layout.cpus - kept_cpus, 0)),
                         .mem_mb = kept_mb < mem_mb ? mem_mb - kept_mb : mem_mb},
            .sockets = static_cast<std::int32_t>(layout.sockets),
            .threads_per_core = static_cast<std::int32_t>(layout.cpus_per_core()),
            .weight = static_cast<std::uint32_t>(values.number("Weight", 1, UINT32_MAX)),
            .features = values.list("Features")};
  if (const Value* const text = values.find("Gres")) {
    const auto gres = parse_tres(text->text, TresList::gres);
    if (!gres || gres->gpus > max_per_node) text->refuse("is not a list such as gpu:a100:4");
    node.capacity.gpus = gres->gpus.value_or(0);
    const Names left_out = learn_gres(gres_table, gres->gres);
    if (!left_out.empty()) warnings.unmodelled("Gres " + left_out.front());
    node.capacity.gres = gres_of(gres_table, gres->gres);
  }
  return node;
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// The controller's order: `n2` before `n10`, and numbers with leading zeros digit by digit.
bool naturally_before(std::string_view one, std::string_view other) {
  const auto digits = [](std::string_view text) {
    return static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
  };
  while (!one.empty() && !other.empty()) {
    const std::size_t length = digits(one);
    const std::size_t other_length = digits(other);
    const bool numbers = length > 0 && other_length > 0;
    if (numbers && one[0] != '0' && other[0] != '0' && length != other_length) {
      return length < other_length;
    }
    const std::string_view head = one.substr(0, numbers ? length : 1);
    const std::string_view other_head = other.substr(0, numbers ? other_length : 1);
    if (head != other_head) return head < other_head;
    one.remove_prefix(head.size());
    other.remove_prefix(head.size());
  }
  return !other.empty();
}

struct NodeLine {
  Node node;
  const Value* name = nullptr;
  bool unavailable = false;
};

std::vector<NodeLine> expand_lines(const Sections& sections, Names& gres_table,
                                   Warnings& warnings) {
  std::vector<NodeLine> lines;
  std::int64_t total_cpus_and_gpus = 0;
  std::size_t features_bytes = 0;
  for (const Values& values : sections.nodes) {
    const Value& name = *values.find("NodeName");
    const Names names = expand_names(name);
    NodeLine line{read_shape(values, gres_table, warnings), &name,
                  is_unavailable_state(values.text("State"))};
    total_cpus_and_gpus += std::ssize(names) * (line.node.capacity.cpus + line.node.capacity.gpus);
    features_bytes += names.size() * values.text("Features").size();
    if (lines.size() + names.size() > max_cluster_nodes) {
      name.refuse("takes the cluster past the limit of " + counted(max_cluster_nodes, "node"));
    }
    if (total_cpus_and_gpus > max_count || features_bytes > max_features_bytes) {
      name.refuse("takes the cluster past the limit of " + counted(max_count, "CPU") +
                  ", or of 64 MB of features");
    }
    for (const std::string& host : names) {
      line.node.name = host;
      lines.push_back(line);
    }
  }
  return lines;
}

}  // namespace

void read_nodes(const Sections& sections, SlurmConf& conf, Warnings& warnings) {
  std::vector<NodeLine> lines = expand_lines(sections, conf.cluster.gres, warnings);
  std::ranges::stable_sort(lines, naturally_before,
                           [](const NodeLine& line) { return std::string_view(line.node.name); });
  std::vector<Node>& nodes = conf.cluster.nodes;
  for (NodeLine& line : lines) {
    if (!nodes.empty() && nodes.back().name == line.node.name) {
      line.name->refuse("defines " + quoted_text(line.node.name) + " a second time");
    }
    if (line.unavailable) conf.unavailable_nodes.push_back(static_cast<NodeIndex>(nodes.size()));
    nodes.push_back(std::move(line.node));
  }
  const auto without_memory =
      std::ranges::count(nodes, 1, [](const Node& node) { return node.capacity.mem_mb; });
  if (!conf.cluster.counts_memory || without_memory == 0) return;
  if (without_memory == std::ssize(nodes)) {
    conf.cluster.counts_memory = false;
    warnings.add("no node states RealMemory, so memory is not counted");
  } else {
    warnings.add("without RealMemory, Slurm gives 1 MB to " + counted(without_memory, "node"));
  }
}

void read_topology(const Sections& sections, NodeFinder& finder, Cluster& cluster,
                   Warnings& warnings) {
  const Value* const plugin = sections.cluster.find("TopologyPlugin");
  if (plugin == nullptr || plugin->is_neutral() || plugin->plugin() == "flat") return;
  if (plugin->plugin() != "tree") return warnings.unmodelled("TopologyPlugin=" + plugin->text);
  if (sections.switches.empty()) {
    return warnings.unmodelled("TopologyPlugin", "there is no topology.conf beside slurm.conf");
  }
  std::int32_t leaves = 0;
  for (const Values& values : sections.switches) {
    // `scontrol show topology` lists the nodes under the upper switches too.
    if (!values.has("Nodes") || values.has("Switches")) continue;
    for (const NodeIndex index : finder.find(*values.find("Nodes"), true)) {
      if (cluster.nodes[index].leaf_switch < 0) cluster.nodes[index].leaf_switch = leaves;
    }
    ++leaves;
  }
}

}  // namespace sjp::slurm_conf
