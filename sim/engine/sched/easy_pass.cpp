#include "sim/engine/sched/easy_pass.hpp"
#include <functional>

namespace sjp::engine {

EasyPass::EasyPass(const PassContext& context)
    : context_(context),
      walk_(context.waiting),
      outlook_(context.machine.allocations()),
      chooser_(context.machine),
      head_outlook_(context.machine.allocations()) {}

void EasyPass::run(Time now) {
  now_ = now;
  blocked_.clear();
  walk_.begin_by_job(first_misfit_is_head() ? context_.machine.allocations().free_cpus() : no_cap);
  if (start_until_blocked() && context_.policy.backfill) backfill();
}

template <class Accepts>
bool EasyPass::first_fit(const Shape& shape, Accepts accepts) {
  const Allocations& allocations = context_.machine.allocations();
  Shortfall lacking(shape);
  shares_.clear();
  const auto meets_with = [&](NodeIndex node) {
    const NodeSize& size = allocations.sizes()[node];
    const std::int32_t cpus = lacking.wanted_of(shape.usable_cpus(size, room_.free[node]));
    if (cpus == 0) return false;
    const NodeAllocation share = {.node = node, .held = shape.held(size, cpus)};
    if (!accepts(share)) return false;
    lacking.take(cpus);
    shares_.push_back(share);
    return lacking.met();
  };
  candidates_.assign_both(room_.nodes, allocations.with_room());
  if (!candidates_.contains_all(shape.required)) return false;
  for (const NodeIndex node : shape.required) {
    candidates_.erase(node);
    meets_with(node);
  }
  if (shares_.size() < shape.required.size()) return false;
  for (const NodeSet& alike : context_.machine.weight_classes()) {
    if (lacking.met() || candidates_.any_also_in(alike, meets_with)) return true;
  }
  return false;
}

bool EasyPass::find_shares(const Lane& lane, Seconds limit_s) {
  const Shape& shape = lane.shape();
  if (shape.cpus > context_.machine.allocations().free_cpus() || lane.is_capped()) return false;
  context_.machine.find_room(shape, lane.tenant(), now_, planned_end(now_, limit_s), room_);
  lane.keep_to_counted_nodes(room_.nodes);
  if (shape.richer_nodes == 0) {
    if (first_fit(shape, [](const NodeAllocation&) { return true; })) return true;
    // The first nodes may have been too small for a job that may use only so many.
    if (shape.max_nodes == 1 || std::ssize(shares_) + 1 < shape.max_nodes) return false;
  }
  outlook_.begin(shape, room_);
  if (!outlook_.fits()) return false;
  const std::span<const NodeAllocation> chosen =
      chooser_.choose(NodeRule::first_fit, shape, outlook_);
  shares_.assign(chosen.begin(), chosen.end());
  return true;
}

bool EasyPass::start_until_blocked() {
  while (!walk_.done()) {
    const Cursor& cursor = walk_.here();
    const Seconds limit_s = cursor.entry().limit_s;
    const std::vector<Lane>& lanes = cursor.line->lanes;
    const auto open =
        std::ranges::find_if(lanes, [&](const Lane& lane) { return find_shares(lane, limit_s); });
    if (open != lanes.end()) {
      context_.starter.start(cursor, *open, shares_, false);
    } else if (std::ranges::all_of(lanes, &Lane::is_capped)) {
      walk_.skip_lane();
      continue;
    } else if (first_misfit_is_head() || std::ranges::any_of(lanes, [&](const Lane& lane) {
                 context_.machine.find_room(lane.shape(), now_, planned_end(now_, limit_s), room_);
                 return fits_when_idle(context_.machine, lane.shape(), room_);
               })) {
      head_ = cursor;
      blocked_.push_back(cursor.entry().job);
      return true;
    }
    walk_.next();
  }
  return false;
}

void EasyPass::reserve_for_head() {
  const Allocations& allocations = context_.machine.allocations();
  const auto look_ahead = [&](const Lane& lane) {
    const Shape& shape = lane.shape();
    context_.machine.find_room(shape, lane.tenant(), now_, planned_end(now_, head_.entry().limit_s),
                               head_room_);
    head_minds_nodes_ = !lane.option->takes_any_cpus || !context_.machine.is_all_in_use();
    if (!head_minds_nodes_) return allocations.first_with_free_cpus(shape.cpus);
    head_outlook_.begin(shape, head_room_);
    return head_outlook_.advance_until_fit();
  };
  const Lane* soonest = nullptr;
  head_at_ = never;
  for (const Lane& lane : head_.line->lanes) {
    const Time at = lane.is_capped() ? never : look_ahead(lane);
    if (at >= *head_at_) continue;
    head_at_ = at;
    soonest = &lane;
  }
  if (soonest == nullptr) {
    head_minds_nodes_ = false;
    return;
  }
  if (soonest != &head_.line->lanes.back()) look_ahead(*soonest);
  spare_cpus_ = allocations.free_cpus_at(*head_at_) - soonest->shape().cpus;
}

bool EasyPass::find_shares_sparing_head(const Shape& shape) {
  const auto spares = [this](const NodeAllocation& share) {
    head_outlook_.deduct(share.node, share.held);
    if (head_outlook_.fits()) return true;
    head_outlook_.restore(share.node, share.held);
    return false;
  };
  // Uneven shares are taken as they were found, or not at all.
  const bool found = shape.richer_nodes > 0 ? std::erase_if(shares_, std::not_fn(spares)) == 0
                                            : first_fit(shape, spares);
  if (found) return true;
  for (const NodeAllocation& share : shares_) head_outlook_.restore(share.node, share.held);
  return false;
}

bool EasyPass::spares_head(const Lane& lane, Seconds limit_s) {
  if (planned_end(now_, limit_s) <= *head_at_) {
    if (!find_shares(lane, limit_s)) return false;
    // The outlook must keep what it knows of these nodes, which get their room back in time.
    if (head_minds_nodes_) {
      for (const NodeAllocation& share : shares_) head_outlook_.deduct(share.node, {});
    }
    return true;
  }
  if (lane.shape().cpus > spare_cpus_ || !find_shares(lane, limit_s)) return false;
  if (head_minds_nodes_ && !find_shares_sparing_head(lane.shape())) return false;
  std::int64_t cpus = 0;
  for (const NodeAllocation& share : shares_) cpus += share.held.cpus;
  if (!head_minds_nodes_ && cpus > spare_cpus_) return false;
  spare_cpus_ -= cpus;
  return true;
}

EasyPass::Verdict EasyPass::try_behind_head(const Cursor& cursor) {
  const Seconds limit_s = cursor.entry().limit_s;
  const Seconds shortest_s = cursor.line->shortest_s;
  if (cursor.line->least_cpus > context_.machine.allocations().free_cpus())
    return Verdict::none_fits;
  if (!head_at_) reserve_for_head();
  for (const Lane& lane : cursor.line->lanes) {
    if (!spares_head(lane, limit_s)) continue;
    context_.starter.start(cursor, lane, shares_, true);
    return Verdict::started;
  }
  const bool only_shorter_are_in_time =
      planned_end(now_, shortest_s) <= *head_at_ && planned_end(now_, limit_s) > *head_at_;
  const bool is_worth_going_on =
      (only_shorter_are_in_time ||
       (limit_s > shortest_s && context_.machine.has_reservation_to_come(now_))) &&
      std::ranges::any_of(cursor.line->lanes,
                          [&](const Lane& lane) { return find_shares(lane, shortest_s); });
  return is_worth_going_on ? Verdict::shorter_may_fit : Verdict::none_fits;
}

void EasyPass::backfill() {
  const Allocations& allocations = context_.machine.allocations();
  head_at_.reset();
  if (head_.line->least_cpus > allocations.free_cpus()) {
    walk_.skip_lane();
  } else {
    walk_.next();
  }
  while (!walk_.done() && allocations.free_cpus() > 0) {
    if (try_behind_head(walk_.here()) == Verdict::none_fits) {
      walk_.skip_lane();
    } else {
      walk_.next();
    }
  }
}

}  // namespace sjp::engine
