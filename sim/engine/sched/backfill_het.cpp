// Backfill's side that plans a heterogeneous job. Its components start in the same second, each on
// nodes of its own, and only backfill starts them.
#include "sim/engine/sched/backfill.hpp"

namespace sjp::engine {
namespace {

/// Slurm holds all of the job against each cap together.
bool passes_a_cap(std::span<const Component> components) {
  std::map<const Use*, std::int64_t> asked;
  for (const Component& one : components) {
    for (const Cap& cap : one.cursor.lane->caps) {
      if (cap.most == Cap::none) continue;
      std::int64_t& before = asked[cap.use];
      if (cap.asks > cap.most - cap.use->amount - before &&
          (before > 0 || one.cursor.lane->is_capped()))
        return true;
      before += cap.asks;
    }
  }
  return false;
}

}  // namespace

std::vector<Component> Backfill::components_of(std::uint32_t het_job) const {
  std::vector<Component> components;
  for (PendingLine* line : context_.waiting.lines()) {
    if (line->key.het_job != het_job) continue;
    const auto open = std::ranges::find(line->lanes, false, &Lane::is_capped);
    Cursor cursor =
        context_.waiting.cursor_of(*line, open != line->lanes.end() ? *open : line->lanes[0], 0);
    for (; cursor.position < line->entries.size(); ++cursor.position) {
      context_.waiting.read_entry(cursor);
      if (!cursor.entry().is_gone) components.push_back({cursor});
    }
  }
  // One with little choice must not lose its nodes to one that could go anywhere.
  std::ranges::sort(components, {}, [](const Component& one) {
    std::int32_t nodes = 0;
    one.cursor.lane->shape().nodes.for_each([&nodes](NodeIndex) { ++nodes; });
    return std::pair(nodes, one.cursor.order);
  });
  return components;
}

Time Backfill::first_fit_of(const Lane& lane, Seconds limit_s, Time from, const NodeSet& taken) {
  while (from < plan_.window_end()) {
    Time next_try_at = never;
    if (find_unbooked(lane, lane.shape(), from, limit_s, &next_try_at)) {
      if (from == now_) room_.nodes -= taken;
      outlook_.begin(lane.shape(), room_);
      if (from > now_) outlook_.advance_to(from);
      if (outlook_.fits()) return from;
      next_try_at = std::min(next_try_at, outlook_.advance_until_fit());
    }
    from = std::max(next_try_at, from + 1);
  }
  return never;
}

bool Backfill::fit_when_idle(std::span<const Component> components) {
  const Machine& machine = context_.machine;
  NodeSet left = machine.available();
  const auto takes_nodes = [&](const Lane& lane) {
    UsableNodes room = {.nodes = left, .free = machine.allocations().free()};
    room.nodes &= lane.shape().nodes;
    outlook_.begin(lane.shape(), room);
    outlook_.advance_to(never - 1);
    if (!outlook_.fits()) return false;
    left -= set_chosen(chooser_.choose(rule_for(lane), lane.shape(), outlook_));
    return true;
  };
  return std::ranges::all_of(components, [&](const Component& one) {
    return std::ranges::any_of(one.cursor.line->lanes, takes_nodes);
  });
}

NodeRule Backfill::rule_for(const Lane& lane) const {
  return slurm_node_rule(context_.machine.cluster(), context_.policy, lane.option->partition,
                         lane.shape());
}

Time Backfill::place(Component& component, Time from, const NodeSet& taken) {
  Cursor& cursor = component.cursor;
  Time soonest_at = never;
  for (Lane& lane : cursor.line->lanes) {
    const Time at =
        lane.is_capped() ? never : first_fit_of(lane, cursor.entry().limit_s, from, taken);
    if (at >= soonest_at) continue;
    soonest_at = at;
    cursor.lane = &lane;
    const std::span<const NodeAllocation> shares =
        chooser_.choose(rule_for(lane), lane.shape(), outlook_);
    component.shares.assign(shares.begin(), shares.end());
  }
  return soonest_at;
}

void Backfill::plan_together(const Cursor& first) {
  const std::uint32_t het_job = first.line->key.het_job;
  if (!planned_het_jobs_.insert(het_job).second) return;
  std::vector<Component> components = components_of(het_job);
  if (passes_a_cap(components)) return;
  // One that can never start must not keep nodes for ever.
  const bool reserves = may_reserve(context_.policy, first, now_) && fit_when_idle(components);
  // Each is promised the first time that is no earlier than those before it. So the first keeps
  // idle nodes from now on, for as long as the others find none.
  NodeSet taken(context_.machine.cluster().nodes.size());
  Time start_at = now_;
  for (Component& one : components) {
    ++tested_;
    start_at = place(one, start_at, taken);
    if (start_at == never || (start_at > now_ && !reserves)) return;
    if (start_at == now_) taken |= set_chosen(one.shares);
    if (reserves) try_book(one.cursor, start_at, set_chosen(one.shares));
  }
  if (start_at > now_ || passes_a_cap(components)) return;
  context_.starter.start_together(components);
  started_ += static_cast<std::int32_t>(components.size());
  last_hopeful_holds_ = false;
}

}  // namespace sjp::engine
