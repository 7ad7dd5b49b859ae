#include "sim/engine/select/allocations.hpp"

#include <functional>
#include <numeric>

namespace sjp::engine {

Allocations::Allocations(std::vector<NodeSize> sizes)
    : sizes_(std::move(sizes)), with_room_(sizes_.size()) {
  for (NodeIndex node = 0; node < sizes_.size(); ++node) {
    free_.push_back(sizes_[node].capacity);
    free_cpus_ += free_[node].cpus;
    with_room_.assign(node, free_[node].cpus > 0);
  }
}

std::vector<Allocations::Release>::const_iterator Allocations::find(HoldKey key, Time until) const {
  return std::ranges::partition_point(releases_, [key, until](const Release& release) {
    return release.at < until || (release.at == until && release.key < key);
  });
}

void Allocations::hold(HoldKey key, Time until, std::span<const NodeAllocation> shares) {
  auto release = releases_.insert(find(key, until), shares.size(), {});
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
  const auto first = find(key, until);
  auto last = first;
  for (; last != releases_.end() && last->key == key; ++last) {
    add_release(free_[last->node], *last);
    if (last->amount.gpus < 0) with_gres_.erase({key, last->node});
    free_cpus_ += last->amount.cpus;
    if (free_[last->node].cpus > 0) with_room_.insert(last->node);
  }
  releases_.erase(first, last);
}

[[gnu::noinline]] void Allocations::add_with_gres(Tres& total, const Release& release) const {
  total += with_gres_.at({release.key, release.node});
}

std::vector<NodeAllocation> Allocations::shares_of(HoldKey key, Time until) const {
  std::vector<NodeAllocation> shares;
  for (auto one = find(key, until); one != releases_.end() && one->key == key; ++one) {
    add_release(shares.emplace_back(NodeAllocation{.node = one->node}).held, *one);
  }
  return shares;
}

Time Allocations::first_with_free_cpus(std::int64_t cpus) const {
  for (const Release& release : releases_) {
    cpus -= release.amount.cpus;
    if (cpus <= free_cpus_) return release.at;
  }
  return never;
}

std::int64_t Allocations::free_cpus_at(Time time) const {
  std::int64_t cpus = free_cpus_;
  for (const Release& release : releases_) {
    if (release.at > time) break;
    cpus += release.amount.cpus;
  }
  return cpus;
}

Outlook::Outlook(const Allocations& allocations)
    : allocations_(allocations),
      offering_(allocations.sizes().size()),
      offers_(allocations.sizes().size()),
      to_recount_(allocations.sizes().size()),
      changed_(allocations.sizes().size()),
      future_(allocations.sizes().size()) {}

void Outlook::begin(const Shape& shape, const UsableNodes& room) {
  shape_ = &shape;
  room_ = &room;
  is_plain_ = shape.required.empty() && shape.richer_nodes == 0 &&
              std::int64_t{shape.least_cpus} * shape.max_nodes >= shape.cpus;
  next_ = 0;
  nodes_ = 0;
  cpus_ = 0;
  offering_.clear();
  changed_.clear();
  const std::span<const NodeSize> sizes = allocations_.sizes();
  room.nodes.for_each_also_in(allocations_.with_room(), [&](NodeIndex node) {
    const std::int32_t offer = shape.usable_cpus(sizes[node], room.free[node]);
    if (offer == 0) return;
    offers_[node] = offer;
    offering_.insert(node);
    ++nodes_;
    cpus_ += offer;
  });
}

std::vector<NodeIndex> Outlook::richer_nodes() const {
  std::vector<NodeIndex> nodes;
  offering_.for_each([&](NodeIndex node) {
    if (shape_->has_extra_in(free(node))) nodes.push_back(node);
  });
  std::ranges::stable_sort(nodes, std::greater{}, [this](NodeIndex node) { return offers_[node]; });
  nodes.resize(std::min(nodes.size(), static_cast<std::size_t>(shape_->richer_nodes)));
  std::ranges::sort(nodes);
  return nodes;
}

bool Outlook::fits_in_detail() const {
  std::vector<NodeIndex> richer;
  if (shape_->richer_nodes > 0) richer = richer_nodes();
  // Only the jobs of a trace have richer nodes, and they name none.
  const std::vector<NodeIndex>& required = richer.empty() ? shape_->required : richer;
  if (std::ssize(richer) < shape_->richer_nodes || !offering_.contains_all(required)) return false;
  if (nodes_ <= shape_->max_nodes) return true;
  std::int64_t cpus = 0;
  std::vector<std::int32_t> others;
  offering_.for_each([&](NodeIndex node) {
    if (std::ranges::binary_search(required, node)) {
      cpus += offers_[node];
    } else {
      others.push_back(offers_[node]);
    }
  });
  const auto last = others.begin() + (shape_->max_nodes - std::ssize(required));
  std::ranges::nth_element(others, last, std::greater{});
  return std::accumulate(others.begin(), last, cpus) >= shape_->cpus;
}

Time Outlook::next_at() {
  const std::span<const Allocations::Release> releases = allocations_.releases();
  std::size_t next = next_;
  while (next < releases.size() && !room_->nodes.contains(releases[next].node)) ++next;
  next_ = next;
  return next < releases.size() ? releases[next].at : never;
}

Time Outlook::advance_to(Time time) {
  const std::span<const Allocations::Release> releases = allocations_.releases();
  const NodeSet& nodes = room_->nodes;
  Time last_at = 0;
  std::size_t next = next_;
  for (; next < releases.size() && releases[next].at <= time; ++next) {
    const Allocations::Release& release = releases[next];
    if (!nodes.contains(release.node)) continue;
    allocations_.add_release(future_of(release.node), release);
    to_recount_.insert(release.node);
    last_at = release.at;
  }
  next_ = next;
  to_recount_.for_each([this](NodeIndex node) { recount(node); });
  to_recount_.clear();
  return last_at;
}

Time Outlook::advance_until_fit() {
  for (Time at = next_at(); at != never; at = next_at()) {
    advance_to(at);
    if (fits()) return at;
  }
  return never;
}

void Outlook::deduct(NodeIndex node, const Tres& amount) {
  if (!room_->nodes.contains(node)) return;
  future_of(node) -= amount;
  recount(node);
}

void Outlook::restore(NodeIndex node, const Tres& amount) {
  if (!room_->nodes.contains(node)) return;
  future_of(node) += amount;
  recount(node);
}

inline Tres& Outlook::future_of(NodeIndex node) {
  if (!changed_.contains(node)) {
    changed_.insert(node);
    future_[node] = room_->free[node];
  }
  return future_[node];
}

inline void Outlook::recount(NodeIndex node) {
  const std::int32_t before = offering_.contains(node) ? offers_[node] : 0;
  const std::int32_t after = shape_->usable_cpus(allocations_.sizes()[node], future_[node]);
  offers_[node] = after;
  offering_.assign(node, after > 0);
  nodes_ += static_cast<int>(after > 0) - static_cast<int>(before > 0);
  cpus_ += after - before;
}

}  // namespace sjp::engine
