#include "sim/engine/select/outlook.hpp"

#include <functional>
#include <numeric>
#include <utility>

namespace sjp::engine {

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
  is_walking_ = false;
  nodes_ = 0;
  cpus_ = 0;
  changed_.clear();
  if (room.allowance != nullptr) allowed_ = room.allowance->left;
  const std::span<const NodeSize> sizes = allocations_.sizes();
  for (NodeIndex at = 0; at < offering_.words().size(); ++at)
    offering_.words()[at] = allocations_.may_fit(shape, room, at);
  offering_.for_each([&](NodeIndex node) {
    const std::int32_t offer = shape.usable_cpus(sizes[node], room.free[node]);
    if (offer == 0) return offering_.erase(node);
    offers_[node] = offer;
    ++nodes_;
    cpus_ += offer;
  });
}

bool Outlook::fits_now(const Shape& shape, const UsableNodes& room) {
  if (!takes_any_one_node(shape)) {
    begin(shape, room);
    return fits();
  }
  return room.nodes.any_also_in(allocations_.with_room(), [&](NodeIndex node) {
    return shape.usable_cpus(allocations_.sizes()[node], room.free[node]) > 0;
  });
}

bool Outlook::is_narrow(const UsableNodes& room) const {
  return !room.nodes.has_at_least(static_cast<std::int32_t>(offers_.size() / 4));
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

inline std::size_t Outlook::next_in_room(std::size_t from,
                                         std::span<const Allocations::Release> releases) const {
  if (is_narrow_) {
    std::size_t word = from / NodeSet::word_bits;
    NodeSet::Word bits = positions_[word] & (~NodeSet::Word{0} << (from % NodeSet::word_bits));
    while (bits == 0) {
      if (++word == positions_.size()) return releases.size();
      bits = positions_[word];
    }
    return (word * NodeSet::word_bits) + static_cast<std::size_t>(std::countr_zero(bits));
  }
  while (from < releases.size() && !room_->nodes.contains(releases[from].node)) ++from;
  return from;
}

Time Outlook::next_at() {
  const std::span<const Allocations::Release> releases = allocations_.releases();
  if (!std::exchange(is_walking_, true)) {
    is_narrow_ = is_narrow(*room_);
    if (is_narrow_) allocations_.mark_releases_on(room_->nodes, positions_);
    next_ = next_in_room(0, releases);
  }
  return next_ < releases.size() ? releases[next_].at : never;
}

Time Outlook::advance_to(Time time) {
  if (next_at() > time) return 0;
  const std::span<const Allocations::Release> releases = allocations_.releases();
  Time last_at = 0;
  std::size_t next = next_;
  for (; next < releases.size() && releases[next].at <= time;
       next = next_in_room(next + 1, releases)) {
    const Allocations::Release& release = releases[next];
    allocations_.add_release(future_of(release.node), release);
    if (room_->allowance != nullptr) [[unlikely]]
      keep_to_allowance(release.key, release.node, release.amount.cpus);
    to_recount_.insert(release.node);
    last_at = release.at;
    last_passed_ = next;
  }
  next_ = next;
  to_recount_.for_each([this](NodeIndex node) { recount(node); });
  to_recount_.clear();
  return last_at;
}

Time Outlook::next_anywhere_at() const {
  const std::span<const Allocations::Release> rest = allocations_.releases().subspan(last_passed_);
  const auto other = std::ranges::find_if(
      rest, [&](const auto& release) { return release.key != rest.front().key; });
  return other != rest.end() ? other->at : never;
}

Time Outlook::last_passed_on(const NodeSet& nodes) const {
  const std::span<const Allocations::Release> passed = allocations_.releases().first(next_);
  const auto last = std::find_if(passed.rbegin(), passed.rend(),
                                 [&](const auto& release) { return nodes.contains(release.node); });
  return last != passed.rend() ? last->at : 0;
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

void Outlook::release(HoldKey key, NodeIndex node, const Tres& amount) {
  if (!room_->nodes.contains(node)) return;
  future_of(node) += amount;
  if (room_->allowance != nullptr) keep_to_allowance(key, node, amount.cpus);
  recount(node);
}

void Outlook::keep_to_allowance(HoldKey key, NodeIndex node, std::int32_t cpus) {
  if (room_->allowance->counts(key)) allowed_[node] += cpus;
  future_[node].cpus = std::min(future_[node].cpus, allowed_[node]);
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
