#include "sim/engine/sched/main_pass.hpp"

#include "model/util/strings.hpp"

namespace sjp::engine {

MainPass::MainPass(const PassContext& context)
    : context_(context),
      walk_(context.waiting),
      outlook_(context.machine.allocations()),
      chooser_(context.machine) {}

void MainPass::run(Time now, Depth depth) {
  const std::size_t partitions = context_.machine.cluster().partitions.size();
  now_ = now;
  open_nodes_ = context_.machine.available();
  closed_partitions_.assign(partitions, false);
  closed_reservations_.clear();
  all_are_closed_ = false;
  partition_depths_.assign(partitions, 0);
  blocked_.clear();

  // Jobs of closed partitions count towards the depth, so only a full pass may skip them whole.
  const bool is_full = depth == Depth::full;
  std::int32_t looked_at = 0;
  walk_.begin_by_partition(QueueIterator::Strays::included);
  while (!walk_.done() && !all_are_closed_) {
    const Cursor& cursor = walk_.here();
    if (cursor.entry().is_gone) {
      walk_.next();
      continue;
    }
    if (is_too_deep_in_partition(*cursor.lane->option)) {
      walk_.skip_lane();
      continue;
    }
    if (!is_full && looked_at++ > context_.policy.default_queue_depth) return;
    const bool is_shut_out = is_closed(*cursor.lane->option) || cursor.lane->is_capped();
    const bool has_started = !is_shut_out && try_start(cursor);
    // The waiting tasks of an array are one record, which gets one try.
    if ((is_full && is_shut_out) || (!has_started && cursor.line->key.array != 0)) {
      walk_.skip_lane();
    } else {
      walk_.next();
    }
  }
}

bool MainPass::is_closed(const PartitionRequest& option) const {
  return option.shape.reservation.empty()
             ? closed_partitions_[option.partition]
             : contains(closed_reservations_, option.shape.reservation);
}

bool MainPass::is_too_deep_in_partition(const PartitionRequest& option) {
  const std::int32_t most = context_.policy.partition_job_depth;
  return most > 0 && partition_depths_[option.partition]++ >= most;
}

bool MainPass::try_start(const Cursor& cursor) {
  const Machine& machine = context_.machine;
  const PartitionRequest& option = *cursor.lane->option;
  const Shape& shape = option.shape;
  // Only backfill starts a heterogeneous job.
  if (option.denial != DenyReason::none || cursor.line->key.het_job != 0) {
    block(cursor);
    return false;
  }
  room_.nodes.assign_both(machine.partition_nodes(option.partition), open_nodes_);
  if (!room_.nodes.has_at_least(shape.min_nodes) && shape.required.empty()) {
    block(cursor);
    return false;
  }
  const Time until = planned_end(now_, cursor.entry().limit_s);
  machine.find_room(shape, cursor.lane->tenant(), now_, until, room_);
  room_.nodes &= open_nodes_;
  const bool is_at_node_cap = cursor.lane->keep_to_counted_nodes(room_.nodes);
  const auto rule = [&] {
    return slurm_node_rule(machine.cluster(), context_.policy, option.partition, shape);
  };
  if (shape.cpus <= machine.allocations().free_cpus()) {
    const auto shares = chooser_.choose_now(rule(), shape, room_, outlook_);
    if (!shares.empty()) {
      context_.starter.start(cursor, *cursor.lane, shares, false);
      return true;
    }
  }
  if (is_at_node_cap) return false;
  if (context_.preemption.has_candidates() &&
      context_.starter.preempt_for(cursor, rule(), room_, false).has_started)
    return true;
  // Nodes that another user keeps are merely busy.
  if (machine.tenancy().keeps_users_apart()) {
    machine.find_room(shape, now_, until, room_);
    room_.nodes &= open_nodes_;
  }
  // A job whose nodes are down, reserved or kept for another does not hold up those behind it.
  if (fits_when_idle(machine, shape, room_)) block(cursor);
  return false;
}

void MainPass::block(const Cursor& cursor) {
  const PartitionRequest& option = *cursor.lane->option;
  const Shape& shape = option.shape;
  blocked_.push_back(cursor.entry().job);
  if (std::ssize(shape.required) >= shape.min_nodes) {
    for (const NodeIndex node : shape.required) open_nodes_.erase(node);
    return;
  }
  if (option.denial != DenyReason::none) return;
  if (!shape.reservation.empty()) {
    closed_reservations_.push_back(shape.reservation);
  } else if (may_reserve(context_.policy, cursor, now_)) {
    closed_partitions_[option.partition] = true;
    open_nodes_ -= context_.machine.partition_nodes(option.partition);
  } else {
    return;
  }
  all_are_closed_ = walk_.all_lanes([this](const Lane* lane) { return is_closed(*lane->option); });
}

}  // namespace sjp::engine
