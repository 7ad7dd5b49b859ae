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
    Cursor cursor = context_.waiting.cursor_of(*line, line->lanes.front(), 0);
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
      room_.nodes -= taken;
      outlook_.begin(lane.shape(), room_);
      if (from > now_) outlook_.advance_to(from);
      if (outlook_.fits()) return from;
      next_try_at = std::min(next_try_at, outlook_.advance_until_fit());
    }
    from = std::max(next_try_at, from + 1);
  }
  return never;
}

Time Backfill::place_components(std::span<Component> components, Time from) {
  NodeSet taken(context_.machine.cluster().nodes.size());
  for (auto& [cursor, shares] : components) {
    Time soonest_at = never;
    for (Lane& lane : cursor.line->lanes) {
      if (lane.is_capped()) continue;
      soonest_at = std::min(soonest_at, first_fit_of(lane, cursor.entry().limit_s, from, taken));
      cursor.lane = &lane;
      if (soonest_at == from) break;
    }
    if (soonest_at > from) return soonest_at;
    const PartitionRequest& option = *cursor.lane->option;
    const auto chosen = chooser_.choose(slurm_node_rule(context_.machine.cluster(), context_.policy,
                                                        option.partition, option.shape),
                                        option.shape, outlook_);
    shares.assign(chosen.begin(), chosen.end());
    for (const NodeAllocation& share : shares) taken.insert(share.node);
  }
  return from;
}

void Backfill::plan_together(const Cursor& first) {
  const std::uint32_t het_job = first.line->key.het_job;
  if (!planned_het_jobs_.insert(het_job).second) return;
  std::vector<Component> components = components_of(het_job);
  tested_ += static_cast<std::int32_t>(components.size());
  Time start_at = now_;
  for (Time tried_at = -never; tried_at != start_at && start_at != never;) {
    tried_at = start_at;
    start_at = place_components(components, tried_at);
  }
  if (start_at == never || passes_a_cap(components)) return;
  if (start_at == now_) {
    context_.starter.start_together(components);
    started_ += static_cast<std::int32_t>(components.size());
    last_hopeful_holds_ = false;
  } else if (may_reserve(context_.policy, first, now_)) {
    for (const auto& [cursor, shares] : components) try_book(cursor, start_at, shares);
  }
}

}  // namespace sjp::engine
