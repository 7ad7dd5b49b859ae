#include "sim/replay/record_nodes.hpp"

namespace sjp::engine {

RecordNodes::RecordNodes(const Scenario& scenario)
    : sizes_(node_sizes(scenario.conf.cluster)), open_(sizes_.size()), closures_(sizes_.size()) {
  for (NodeIndex node = 0; node < sizes_.size(); ++node) {
    free_.push_back(sizes_[node].capacity);
    open_.insert(node);
  }
  for (const NodeIndex node : scenario.conf.unavailable_nodes) closures_[node].emplace_back();
  for (const auto& [node, period] : scenario.outages) closures_[node].push_back({period});
  for (const Reservation& one : scenario.reservations) {
    for (const Reservation::Part& part : one.parts)
      closures_[part.node].push_back({{one.start_at, one.end_at}, one.name});
  }
}

void RecordNodes::hold(std::span<const NodeAllocation> shares) {
  for (const auto& [node, held] : shares) open_.assign(node, (free_[node] -= held).cpus > 0);
}

void RecordNodes::release(std::span<const NodeAllocation> shares) {
  for (const auto& [node, held] : shares) open_.assign(node, (free_[node] += held).cpus > 0);
}

bool RecordNodes::admits(NodeIndex node, Time now, std::string_view reservation) const {
  bool is_its_own = reservation.empty();
  for (const Closure& closure : closures_[node]) {
    if (!closure.period.contains(now)) continue;
    if (closure.reservation.empty() || reservation.empty()) return false;
    is_its_own = is_its_own || closure.reservation == reservation;
  }
  return is_its_own;
}

void RecordNodes::spread(const Shape& shape, std::span<const NodeIndex> nodes,
                         std::vector<NodeAllocation>& shares) const {
  std::int64_t room = 0;
  for (const NodeIndex node : nodes) room += std::max(free_[node].cpus, 1);
  const bool fits = room >= shape.cpus;
  std::int32_t left = shape.cpus;
  std::int32_t richer = shape.richer_nodes;
  for (std::int64_t to_come = std::ssize(nodes); const NodeIndex node : nodes) {
    const std::int64_t free = std::max(free_[node].cpus, 1);
    room -= free;
    std::int64_t cpus = divided_up(left, to_come--);
    if (fits) cpus = std::min(std::max(cpus, left - room), free);
    const auto used = static_cast<std::int32_t>(std::max<std::int64_t>(cpus, 1));
    left -= used;
    Tres held = shape.held(sizes_[node], used);
    if (richer > 0 && (richer > to_come || shape.has_extra_in(free_[node]))) {
      held += shape.extra;
      --richer;
    }
    shares.push_back({node, held});
  }
}

bool RecordNodes::fit(const Shape& shape, Time now, std::vector<NodeAllocation>& shares) const {
  const std::size_t before = shares.size();
  Shortfall lacking(shape);
  std::int32_t richer = shape.richer_nodes;
  shape.nodes.any_also_in(open_, [&](NodeIndex node) {
    const std::int32_t cpus = lacking.wanted_of(shape.usable_cpus(sizes_[node], free_[node]));
    if (cpus == 0 || !admits(node, now, shape.reservation)) return false;
    lacking.take(cpus);
    shares.push_back({node, shape.held(sizes_[node], cpus)});
    if (richer > 0 && shape.has_extra_in(free_[node])) {
      shares.back().held += shape.extra;
      --richer;
    }
    return lacking.met() || !lacking.may_add_node();
  });
  if (lacking.met() && richer == 0) return true;
  shares.resize(before);
  return false;
}

void RecordNodes::squeeze(Tres total, std::span<const NodeIndex> nodes,
                          std::vector<NodeAllocation>& shares) const {
  const std::size_t first = shares.size();
  for (const NodeIndex node : nodes) {
    const Tres taken = least_of(total, most_of(free_[node], {}));
    if (taken == Tres{}) continue;
    shares.push_back({node, taken});
    total -= taken;
    if (total == Tres{}) return;
  }
  if (shares.size() == first) shares.push_back({nodes.front()});
  shares[first].held += total;
}

}  // namespace sjp::engine
