// More was in use than slurm.conf has.
#include <fmt/core.h>

#include "model/slurm/hostlist.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/inference/clues.hpp"

namespace sjp {
namespace {

/// In words. A hundredth more may come of rounding, or of an end and a start that overlap.
std::string overdraft(const Cluster& cluster, const Tres& used, const Tres& has) {
  const auto is_over = [](std::int64_t amount, std::int64_t most) {
    return 100 * amount > 101 * most;
  };
  Names parts;
  if (is_over(used.cpus, has.cpus))
    parts.push_back(counted(used.cpus, "CPU") + " of " + grouped(has.cpus));
  if (is_over(used.gpus, has.gpus))
    parts.push_back(counted(used.gpus, "GPU") + " of " + grouped(has.gpus));
  if (cluster.counts_memory && is_over(used.mem_mb, has.mem_mb))
    parts.push_back(memory_text(used.mem_mb) + " of " + memory_text(has.mem_mb));
  return join(parts, " and ");
}

Inference node_line(std::string what, const std::string& nodes, const Tres& size) {
  return {.kind = "capacity",
          .what = std::move(what),
          .file = "slurm.conf",
          .line = fmt::format("NodeName={} CPUs={}{}{}", nodes, size.cpus,
                              size.mem_mb > 1 ? fmt::format(" RealMemory={}", size.mem_mb) : "",
                              size.gpus > 0 ? fmt::format(" Gres=gpu:{}", size.gpus) : "")};
}

void add_overdrawn_nodes(const Cluster& cluster, const RecordFit& fit,
                         std::vector<Inference>& all) {
  struct Alike {
    Names names;
    Tres peak;
  };
  std::map<std::tuple<std::int32_t, std::int32_t, std::int64_t>, Alike> by_size;
  for (NodeIndex node = 0; node < cluster.nodes.size(); ++node) {
    const Tres& has = cluster.nodes[node].capacity;
    if (overdraft(cluster, fit.peak_on[node], has).empty()) continue;
    Alike& alike = by_size[{has.cpus, has.gpus, has.mem_mb}];
    alike.names.push_back(cluster.nodes[node].name);
    alike.peak = most_of(alike.peak, fit.peak_on[node]);
  }
  for (const auto& [size, alike] : by_size) {
    const Tres has = {std::get<0>(size), std::get<1>(size), std::get<2>(size)};
    const std::string list = compress_hostlist(alike.names);
    all.push_back(node_line(fmt::format("On {}, up to {} were in use. A node may have been larger, "
                                        "or shared under OverSubscribe.",
                                        list, overdraft(cluster, alike.peak, has)),
                            list, most_of(alike.peak, has)));
  }
}

}  // namespace

std::vector<Inference> infer_capacity(const Scenario& scenario, const Schedule& record) {
  const Cluster& cluster = scenario.conf.cluster;
  const RecordFit& fit = *record.record;
  std::vector<Inference> all;
  if (!fit.unknown_nodes.empty()) {
    Names names;
    Tres largest;
    for (const auto& [name, most] : fit.unknown_nodes) {
      names.push_back(name);
      largest = most_of(largest, most.tres());
    }
    std::ranges::stable_sort(names, {}, &std::string::size);
    const std::string list = compress_hostlist(names);
    all.push_back(node_line("Jobs ran on " + list + ", which slurm.conf lacks.", list, largest));
  }
  add_overdrawn_nodes(cluster, fit, all);
  const Tres has = cluster.capacity();
  const std::string over = overdraft(cluster, fit.peak, has);
  if (!all.empty() || over.empty()) return all;
  const Tres lacking = most_of(fit.peak - has, {});
  Tres each = cluster.nodes.front().capacity;
  if (each.gpus == 0) each.gpus = lacking.gpus;
  const std::int64_t nodes =
      std::max({divided_up(lacking.cpus, std::max(each.cpus, 1)),
                divided_up(lacking.gpus, std::max(each.gpus, 1)),
                divided_up(lacking.mem_mb, std::max<std::int64_t>(each.mem_mb, 1))});
  all.push_back(node_line("Up to " + over + " were in use, so slurm.conf may lack nodes.",
                          nodes > 1 ? fmt::format("more[1-{}]", nodes) : "more1", each));
  return all;
}

}  // namespace sjp
