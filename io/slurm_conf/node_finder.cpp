#include <algorithm>
#include <numeric>

#include "io/slurm_conf/sections.hpp"
#include "model/slurm/hostlist.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp::slurm_conf {

Names expand_names(const Value& list) {
  try {
    return expand_hostlist(list.text, max_cluster_nodes);
  } catch (const Error& error) {
    throw Error(list.origin + ": " + list.key + ": " + error.what());
  }
}

NodeFinder::NodeFinder(const std::vector<Node>& nodes, const std::vector<Values>& node_sets)
    : node_count_(nodes.size()) {
  for (NodeIndex index = 0; index < nodes.size(); ++index) indexes_[nodes[index].name] = index;
  for (const Values& set : node_sets) {
    std::vector<NodeIndex> members;
    if (const Value* const list = set.find("Nodes")) members = find(*list);
    if (const Value* const feature = set.find("Feature")) {
      spend(*feature, nodes.size());
      for (NodeIndex index = 0; index < nodes.size(); ++index) {
        if (contains(nodes[index].features, feature->text)) members.push_back(index);
      }
    }
    sets_[set.text("NodeSet")] = std::move(members);
  }
}

void NodeFinder::spend(const Value& list, std::size_t names) {
  if (names > names_left_) list.refuse("takes the file past its limit of 20,000,000 node names");
  names_left_ -= names;
}

std::vector<NodeIndex> NodeFinder::find(const Value& list, bool lenient) {
  std::vector<NodeIndex> found;
  for (const std::string& name : expand_names(list)) {
    spend(list, 1);
    if (const auto node = indexes_.find(name); node != indexes_.end()) {
      found.push_back(node->second);
    } else if (const auto set = sets_.find(name); set != sets_.end()) {
      spend(list, set->second.size());
      found.insert(found.end(), set->second.begin(), set->second.end());
    } else if (equal_ignoring_case(name, "ALL")) {
      spend(list, node_count_);
      found.resize(found.size() + node_count_);
      std::iota(found.end() - static_cast<std::ptrdiff_t>(node_count_), found.end(), 0);
    } else if (!lenient) {
      list.refuse("names " + quoted_text(name) + ", which no NodeName or NodeSet defines");
    }
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

}  // namespace sjp::slurm_conf
