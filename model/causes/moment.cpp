#include "model/causes/moment.hpp"

#include "model/slurm/hostlist.hpp"
#include "model/util/format.hpp"

namespace sjp {

Moment::Moment(const Cluster& whole)
    : cluster(whole),
      sizes(node_sizes(whole)),
      fences_nodes(std::ranges::any_of(whole.partitions,
                                       [](const Partition& partition) {
                                         return partition.exclusive_user ||
                                                partition.max_cpus_per_node != no_cap;
                                       })),
      free(sizes.size()),
      tenants(sizes.size()),
      open(sizes.size()),
      out(sizes.size()),
      excesses(whole) {}

void Moment::add_tenant(NodeIndex node, const Tenant& tenant) {
  std::vector<Tenant>& all = tenants[node];
  all.insert(std::ranges::upper_bound(all, tenant.until, {}, &Tenant::until), tenant);
}

void Moment::remove_tenant(NodeIndex node, const Tres* held) {
  std::vector<Tenant>& all = tenants[node];
  if (const auto found = std::ranges::find(all, held, &Tenant::held); found != all.end())
    all.erase(found);
}

std::string_view Moment::names_of(const NodeSet& nodes) const {
  std::string_view& known = names_[{nodes.words().begin(), nodes.words().end()}];
  return known.empty() ? known = keep(short_hostlist(sjp::names_of(cluster, nodes))) : known;
}

Names names_of(const Cluster& cluster, const NodeSet& nodes) {
  Names names;
  nodes.for_each([&](NodeIndex node) { names.push_back(cluster.nodes[node].name); });
  return names;
}

std::string short_hostlist(const Names& names) {
  constexpr std::size_t longest = 60;
  std::string list = compress_hostlist(names);
  if (list.size() > longest)
    list = list.substr(0, longest) + "... (" + counted(std::ssize(names), "node") + ")";
  return list;
}

}  // namespace sjp
