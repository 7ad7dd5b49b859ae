#include "model/slurm/holding.hpp"

#include <algorithm>
#include <array>

namespace sjp {

Holding expected_holding(const Cluster& cluster, const Shape& shape) {
  NodeSize size = {.capacity = {.cpus = shape.cpus}};
  shape.nodes.any_also_in(shape.nodes, [&](NodeIndex node) {
    size = packed_size_of(cluster, cluster.nodes[node]);
    return true;
  });
  const std::int64_t for_cpus = divided_up(shape.cpus, std::max(size.capacity.cpus, 1));
  Holding all = {.nodes = static_cast<std::int32_t>(std::max<std::int64_t>(
                     shape.min_nodes, std::min<std::int64_t>(for_cpus, shape.max_nodes)))};
  for (std::int32_t left = shape.cpus, node = 0; node < all.nodes; ++node) {
    const auto cpus = static_cast<std::int32_t>(divided_up(left, all.nodes - node));
    all.tres += shape.held(size, std::max(cpus, shape.least_cpus));
    if (node < shape.richer_nodes) all.tres += shape.extra;
    left -= cpus;
  }
  return all;
}

Meter::Meter(const Cluster& cluster, const std::string& tres) {
  constexpr std::array<std::string_view, 6> plain = {"jobs", "cpu",      "mem",
                                                     "node", "gres/gpu", "billing"};
  const std::string name = tres.substr(tres.find('/') + 1);
  gres_ = static_cast<std::size_t>(std::ranges::find(cluster.gres, name) - cluster.gres.begin());
  if (const auto* found = std::ranges::find(plain, tres); found != plain.end()) {
    kind_ = static_cast<Kind>(found - plain.begin());
  } else if (tres.starts_with("license/")) {
    kind_ = Kind::license;
    license_ = name;
  } else {
    kind_ = tres.starts_with("gres/") && gres_ < cluster.gres.size() ? Kind::gres : Kind::nothing;
  }
}

std::int64_t Meter::read_other(const Holding& held, const NamedCounts& licenses) const {
  switch (kind_) {
    case Kind::mem:
      return held.tres.mem_mb;
    case Kind::nodes:
      return held.nodes;
    case Kind::gpus:
      return held.tres.gpus;
    case Kind::billing:
      return static_cast<std::int64_t>(held.billing);
    case Kind::gres:
      return held.tres.gres.at(gres_);
    case Kind::license: {
      const auto found = std::ranges::find(licenses, license_, &NamedCount::name);
      return found != licenses.end() ? found->count : 0;
    }
    default:
      break;
  }
  return 0;
}

}  // namespace sjp
