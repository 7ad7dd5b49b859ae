#include "sim/engine/select/allocations.hpp"

#include <utility>

#include "sim/engine/util/merge_in.hpp"

namespace sjp::engine {

Allocations::Allocations(std::vector<NodeSize> sizes)
    : sizes_(std::move(sizes)), with_room_(sizes_.size()) {
  for (NodeIndex node = 0; node < sizes_.size(); ++node) {
    free_.push_back(sizes_[node].capacity);
    free_cpus_ += free_[node].cpus;
    with_room_.assign(node, free_[node].cpus > 0);
  }
}

Allocations::Releases::iterator Allocations::find(HoldKey key, Time until) const {
  return std::ranges::partition_point(releases_, [key, until](const Release& release) {
    return release.at < until || (release.at == until && release.key < key);
  });
}

inline bool Allocations::defers_change() {
  constexpr std::size_t long_list = 1024;
  constexpr std::size_t most_unsorted = 128;
  last_on_node_.clear();
  if (releases_.size() < long_list) return false;
  if (unsorted_changes_ >= most_unsorted) sort_in();
  unsorted_changes_ += releases_.size() < long_list ? 0 : 1;
  return unsorted_changes_ > 0;
}

void Allocations::sort_in() const {
  const auto is_gone = [](const Release& release) { return release.amount.cpus < 0; };
  const auto order = [](const Release& release) { return std::pair(release.at, release.key); };
  std::erase_if(releases_, is_gone);
  std::erase_if(added_, is_gone);
  std::ranges::stable_sort(added_, {}, order);
  merge_in(releases_, added_,
           [&](const Release& one, const Release& other) { return order(one) < order(other); });
  unsorted_changes_ = 0;
}

void Allocations::link_by_node() const {
  const std::span<const Release> all = releases();
  if (!last_on_node_.empty()) return;
  last_on_node_.assign(sizes_.size(), -1);
  previous_on_node_.resize(all.size());
  for (std::size_t at = 0; at < all.size(); ++at)
    previous_on_node_[at] =
        std::exchange(last_on_node_[all[at].node], static_cast<std::int32_t>(at));
}

bool Allocations::may_fit_by(const Shape& shape, const UsableNodes& room, Time time) const {
  link_by_node();
  std::int32_t nodes = 0;
  std::int64_t cpus = 0;
  return room.nodes.any_also_in(room.nodes, [&](NodeIndex node) {
    Tres left = sizes_[node].capacity;
    for (std::int32_t link = last_on_node_[node]; link >= 0 && left.cpus >= shape.least_cpus;) {
      const Release& later = releases_[static_cast<std::size_t>(link)];
      if (later.at <= time) break;
      left.cpus -= later.amount.cpus;
      left.gpus -= std::max(later.amount.gpus, 0);
      left.mem_mb -= later.amount.mem_mb;
      link = previous_on_node_[static_cast<std::size_t>(link)];
    }
    const std::int32_t usable = shape.usable_cpus(sizes_[node], left);
    nodes += usable > 0 ? 1 : 0;
    cpus += usable;
    return nodes >= shape.min_nodes && cpus >= shape.cpus;
  });
}

void Allocations::mark_releases_on(const NodeSet& nodes,
                                   std::vector<NodeSet::Word>& positions) const {
  link_by_node();
  const std::span<const Release> all = releases();
  positions.assign((all.size() / NodeSet::word_bits) + 1, 0);
  nodes.for_each([&](NodeIndex node) {
    for (std::int32_t link = last_on_node_[node]; link >= 0;) {
      const auto at = static_cast<std::size_t>(link);
      positions[at / NodeSet::word_bits] |= NodeSet::Word{1} << (at % NodeSet::word_bits);
      link = previous_on_node_[at];
    }
  });
}

void Allocations::hold(HoldKey key, Time until, std::span<const NodeAllocation> shares) {
  auto release = defers_change() ? added_.insert(added_.end(), shares.size(), {})
                                 : releases_.insert(find(key, until), shares.size(), {});
  for (const NodeAllocation& share : shares) {
    const Tres& held = share.held;
    if (held.has_gres()) [[unlikely]] {
      *release++ = {until, key, share.node, {.cpus = held.cpus, .gpus = -1}};
      free_[share.node] -= with_gres_[{key, share.node}] = held;
    } else {
      *release++ = {until, key, share.node, {held.cpus, held.gpus, held.mem_mb}};
      BasicTres{-held.cpus, -held.gpus, -held.mem_mb}.add_to(free_[share.node]);
    }
    free_cpus_ -= share.held.cpus;
    if (free_[share.node].cpus <= 0) with_room_.erase(share.node);
  }
}

void Allocations::release(HoldKey key, Time until) {
  const bool defers = defers_change();
  const auto is_held = [key](const Release& release) {
    return release.key == key && release.amount.cpus >= 0;
  };
  const auto added = std::ranges::find_if(added_, is_held);
  Releases& list = added != added_.end() ? added_ : releases_;
  const auto first = added != added_.end() ? added : find(key, until);
  auto last = first;
  for (; last != list.end() && is_held(*last); ++last) {
    add_release(free_[last->node], *last);
    if (last->amount.gpus < 0) with_gres_.erase({key, last->node});
    free_cpus_ += last->amount.cpus;
    if (free_[last->node].cpus > 0) with_room_.insert(last->node);
    last->amount.cpus = -1;
  }
  if (!defers) releases_.erase(first, last);
}

[[gnu::noinline]] void Allocations::add_with_gres(Tres& total, const Release& release) const {
  total += with_gres_.at({release.key, release.node});
}

std::vector<NodeAllocation> Allocations::shares_of(HoldKey key, Time until) const {
  if (unsorted_changes_ > 0) sort_in();
  std::vector<NodeAllocation> shares;
  for (auto one = find(key, until); one != releases_.end() && one->key == key; ++one) {
    add_release(shares.emplace_back(NodeAllocation{.node = one->node}).held, *one);
  }
  return shares;
}

Time Allocations::first_with_free_cpus(std::int64_t cpus) const {
  for (const Release& release : releases()) {
    cpus -= release.amount.cpus;
    if (cpus <= free_cpus_) return release.at;
  }
  return never;
}

std::int64_t Allocations::free_cpus_at(Time time) const {
  std::int64_t cpus = free_cpus_;
  for (const Release& release : releases()) {
    if (release.at > time) break;
    cpus += release.amount.cpus;
  }
  return cpus;
}

}  // namespace sjp::engine
