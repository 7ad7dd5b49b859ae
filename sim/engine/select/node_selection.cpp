#include "sim/engine/select/node_selection.hpp"

#include <tuple>

namespace sjp::engine {
namespace {

constexpr SlurmVersion first_fit_since = {.year = 26, .month = 5};

}  // namespace

NodeRule slurm_node_rule(const Cluster& cluster, const SchedulerPolicy& policy,
                         PartitionIndex partition, const Shape& shape) {
  if (cluster.least_loaded_nodes || cluster.partitions[partition].least_loaded_nodes) {
    return NodeRule::least_loaded;
  }
  if (shape.states_one_node && cluster.version >= first_fit_since) return NodeRule::one_node;
  if (policy.pack_serial_at_end && shape.cpus == 1) return NodeRule::last_fit;
  if (cluster.nodes.front().leaf_switch >= 0) return NodeRule::fewest_switches;

  return NodeRule::neighbours;
}

std::span<const NodeAllocation> NodeChooser::choose(NodeRule rule, const Shape& shape,
                                                    const Outlook& outlook) {
  shares_.clear();
  choose_nodes(rule, shape, outlook).for_each([&](NodeIndex node) {
    shares_.push_back({node, shape.held(machine_.allocations().sizes()[node], taken_cpus_[node])});
    if (shape.richer_nodes > 0 && std::ranges::binary_search(required_, node, {}, &NodeOffer::node))
      shares_.back().held += shape.extra;
  });
  return shares_;
}

const NodeSet& NodeChooser::choose_nodes(NodeRule rule, const Shape& shape,
                                         const Outlook& outlook) {
  shape_ = &shape;
  outlook_ = &outlook;
  gather();
  leaves_cores_ = true;
  if (!try_rule(rule)) {
    // A rule can use up the nodes allowed on offers that are too small. Slurm then tries again
    // without the smallest, and in the end only the largest are left, which are known to do.
    leaves_cores_ = false;
    while (!try_rule(rule) && drop_smallest_offers()) {
    }
  }
  return taken_;
}

auto NodeChooser::spare_cpus_for(const Shape& shape) const {
  const bool uses_all_it_finds = shape.task_cpus == 1 && shape.most_cpus == no_cap;
  // To a job with a known number of tasks on a node, all nodes that will do look alike: before
  // 26.05, only if it has GPUs.
  const bool sees_only_its_own =
      (shape.gpus > 0 || machine_.cluster().version >= first_fit_since) && !shape.exclusive &&
      (shape.least_cpus == shape.most_cpus || (shape.states_one_node && shape.gpus > 0));
  return [=, &shape](std::int32_t cpus, const NodeSize& size, const Tres& free) {
    return sees_only_its_own   ? shape.least_cpus
           : uses_all_it_finds ? cpus
                               : shape.spare_cpus(size, free);
  };
}

std::span<const NodeAllocation> NodeChooser::choose_now(NodeRule rule, const Shape& shape,
                                                        const UsableNodes& room, Outlook& outlook) {
  shares_.clear();
  if (!takes_any_one_node(shape) || (rule != NodeRule::neighbours && rule != NodeRule::one_node)) {
    outlook.begin(shape, room);
    return outlook.fits() ? choose(rule, shape, outlook) : shares_;
  }
  for (const NodeSet& of_weight : machine_.weight_classes()) {
    if (const auto node = lone_node(rule, shape, room, of_weight)) {
      shares_.push_back({*node, shape.held(machine_.allocations().sizes()[*node], shape.cpus)});
      break;
    }
  }
  return shares_;
}

std::optional<NodeIndex> NodeChooser::lone_node(NodeRule rule, const Shape& shape,
                                                const UsableNodes& room,
                                                const NodeSet& of_weight) const {
  /// Of neighbours that all have room, with the one that has least.
  struct Run {
    std::int64_t spare_cpus = std::numeric_limits<std::int64_t>::max();
    std::int32_t least = no_cap;
    NodeIndex tightest = 0;
  };
  const Allocations& allocations = machine_.allocations();
  const auto spare_of = spare_cpus_for(shape);
  Run best;
  Run run;
  NodeIndex next = 0;
  for (NodeIndex at = 0; at < of_weight.words().size() && best.spare_cpus > shape.cpus; ++at) {
    NodeSet::Word word = allocations.may_fit(shape, room, at, of_weight.words()[at]);
    for (; word != 0; word &= word - 1) {
      const NodeIndex node =
          (at * NodeSet::word_bits) + static_cast<NodeIndex>(std::countr_zero(word));
      const NodeSize& size = allocations.sizes()[node];
      const std::int32_t cpus = shape.usable_cpus(size, room.free[node]);
      if (cpus == 0) continue;
      if (rule == NodeRule::one_node) return node;
      if (node != next || run.least == no_cap) {
        if (run.spare_cpus < best.spare_cpus) best = run;
        run = {.spare_cpus = 0};
      }
      const std::int32_t spare = spare_of(cpus, size, room.free[node]);
      run.spare_cpus += spare;
      run.tightest = spare < run.least ? node : run.tightest;
      run.least = std::min(run.least, spare);
      next = node + 1;
    }
  }
  if (run.spare_cpus < best.spare_cpus) best = run;
  return best.least != no_cap ? std::optional(best.tightest) : std::nullopt;
}

void NodeChooser::gather() {
  const Shape& shape = *shape_;
  const Outlook& outlook = *outlook_;
  const std::span<const NodeSize> sizes = machine_.allocations().sizes();
  const auto spare_of = spare_cpus_for(shape);
  offers_.resize(outlook.offer_count());
  NodeOffer* offer = offers_.data();
  outlook.offering().for_each([&](NodeIndex node) {
    const std::int32_t cpus = outlook.offer(node);
    // Field by field, since this runs for every node with room.
    offer->weight = machine_.weight(node);
    offer->node = node;
    offer->cpus = cpus;
    offer->spare_cpus = spare_of(cpus, sizes[node], outlook.free(node));
    ++offer;
  });
  required_.clear();
  for (const NodeIndex node : shape.richer_nodes > 0 ? outlook.richer_nodes() : shape.required) {
    const auto found = std::ranges::lower_bound(offers_, node, {}, &NodeOffer::node);
    required_.push_back(*found);
    offers_.erase(found);
  }
}

bool NodeChooser::try_rule(NodeRule rule) {
  lacking_.emplace(*shape_);
  taken_.clear();
  for (const NodeOffer& offer : required_) take(offer);
  if (lacking_->met()) return true;
  if (rule == NodeRule::neighbours) {
    take_neighbours();
  } else if (rule == NodeRule::fewest_switches) {
    take_by_switch();
  } else {
    take_sorted(rule);
  }
  return lacking_->met();
}

bool NodeChooser::drop_smallest_offers() {
  auto droppable = std::ssize(offers_) + std::ssize(required_) - shape_->max_nodes;
  if (droppable <= 0) return false;
  const std::int32_t smallest = std::ranges::min(offers_, {}, &NodeOffer::cpus).cpus;
  std::erase_if(offers_,
                [&](const NodeOffer& offer) { return offer.cpus == smallest && droppable-- > 0; });
  return true;
}

void NodeChooser::take(const NodeOffer& offer) {
  const NodeSize& size = machine_.allocations().sizes()[offer.node];
  const std::int32_t cpus = lacking_->wanted_of(offer.cpus, leaves_cores_ ? size.unit_cpus : 1);
  if (cpus == 0) return;
  lacking_->take(cpus);
  taken_.insert(offer.node);
  taken_cpus_[offer.node] = cpus;
}

void NodeChooser::take_in_turn(std::span<const NodeOffer> offers) {
  for (const NodeOffer& offer : offers) {
    if (lacking_->met()) return;
    take(offer);
  }
}

void NodeChooser::take_sorted(NodeRule rule) {
  const Allocations& allocations = machine_.allocations();
  const auto rank = [&](const NodeOffer& offer) {
    const std::int32_t all_cpus = allocations.sizes()[offer.node].capacity.cpus;
    double order = 0;
    if (rule == NodeRule::last_fit) order = -static_cast<double>(offer.node);
    if (rule == NodeRule::least_loaded)
      order = -static_cast<double>(outlook_->free(offer.node).cpus) / all_cpus;
    if (rule == NodeRule::busy_first && allocations.free()[offer.node].cpus == all_cpus) order = 1;
    return std::tuple(offer.weight, order, offer.node);
  };
  if (shape_->max_nodes == 1) {
    take(std::ranges::min(offers_, {}, rank));
    return;
  }
  sorted_ = offers_;
  std::ranges::sort(sorted_, {}, rank);
  take_in_turn(sorted_);
}

bool NodeChooser::suffices(const Group& group) const {
  return group.spare_cpus >= lacking_->cpus() && std::ssize(group.offers) >= lacking_->nodes();
}

NodeChooser::Group* NodeChooser::best_run() {
  Group* best = nullptr;
  bool best_suffices = false;
  for (Group& run : groups_) {
    const bool enough = suffices(run);
    bool better = best == nullptr || run.offers[0].weight < best->offers[0].weight;
    better = better || (run.named && !best->named);
    if (!better && run.offers[0].weight == best->offers[0].weight) {
      better = enough ? !best_suffices || run.spare_cpus < best->spare_cpus
                      : run.spare_cpus > best->spare_cpus;
    }
    if (!better) continue;
    best = &run;
    best_suffices = enough;
  }
  return best;
}

bool NodeChooser::is_named(NodeIndex node, std::uint64_t weight) const {
  return std::ranges::any_of(shape_->required, [&](NodeIndex named) {
    return named == node && machine_.weight(named) == weight;
  });
}

void NodeChooser::find_runs() {
  groups_.clear();
  const bool names_nodes = !shape_->required.empty();
  for (auto first = offers_.begin(); first != offers_.end();) {
    Group run;
    if (names_nodes && is_named(first->node - 1, first->weight)) run.named = first->node - 1;
    auto last = first;
    for (NodeIndex next = first->node;
         last != offers_.end() && last->node == next && last->weight == first->weight; ++last) {
      run.spare_cpus += last->spare_cpus;
      for (++next; names_nodes && is_named(next, first->weight); ++next) {
        if (!run.named) run.named = next;
      }
    }
    run.offers = {first, last};
    groups_.push_back(run);
    first = last;
  }
}

void NodeChooser::take_around(std::span<const NodeOffer> offers, NodeIndex named) {
  const auto above = std::ranges::upper_bound(offers, named, {}, &NodeOffer::node);
  sorted_.assign(above, offers.end());
  sorted_.insert(sorted_.end(), std::make_reverse_iterator(above), offers.rend());
  take_in_turn(sorted_);
}

void NodeChooser::take_neighbours() {
  find_runs();
  while (!lacking_->met() && lacking_->may_add_node()) {
    Group* const run = best_run();
    if (run == nullptr) return;
    const NodeOffer* alone = nullptr;
    for (const NodeOffer& offer : run->offers) {
      if (lacking_->nodes() > 1) break;
      if (offer.cpus < lacking_->cpus()) continue;
      if (alone == nullptr || offer.spare_cpus < alone->spare_cpus) alone = &offer;
    }
    if (run->named) {
      take_around(run->offers, *run->named);
    } else {
      take_in_turn(alone != nullptr ? std::span(alone, 1) : run->offers);
    }
    groups_.erase(groups_.begin() + (run - groups_.data()));
  }
}

void NodeChooser::take_by_switch() {
  const auto switch_of = [this](NodeIndex node) {
    return machine_.cluster().nodes[node].leaf_switch;
  };
  sorted_ = offers_;
  std::ranges::sort(sorted_, {}, [&](const NodeOffer& offer) {
    return std::tuple(offer.weight, switch_of(offer.node), offer.node);
  });
  // Weights are used up whole, until one has enough to choose from.
  for (auto first = sorted_.begin(); first != sorted_.end() && !lacking_->met();) {
    Group same_weight;
    groups_.clear();
    auto last = first;
    for (; last != sorted_.end() && last->weight == first->weight; ++last) {
      if (last == first || switch_of(last->node) != switch_of((last - 1)->node)) {
        groups_.push_back({.offers = {&*last, 0}});
      }
      groups_.back().offers = {groups_.back().offers.data(), groups_.back().offers.size() + 1};
      same_weight.spare_cpus += last->spare_cpus;
    }
    same_weight.offers = {first, last};
    first = last;
    if (!suffices(same_weight)) {
      take_in_turn(same_weight.offers);
      continue;
    }
    // A switch already in use first, then the fullest that has the nodes, then the emptiest.
    const auto rank = [&](const Group& leaf) {
      const bool in_use = taken_.any_also_in(taken_, [&](NodeIndex node) {
        return switch_of(node) == switch_of(leaf.offers[0].node);
      });
      const auto nodes = std::ssize(leaf.offers);
      const bool enough = nodes >= lacking_->nodes();
      return std::tuple(!in_use, !enough, enough ? nodes : -nodes);
    };
    while (!groups_.empty() && !lacking_->met()) {
      const auto leaf = std::ranges::min_element(groups_, {}, rank);
      take_in_turn(leaf->offers);
      groups_.erase(leaf);
    }
  }
}

}  // namespace sjp::engine
