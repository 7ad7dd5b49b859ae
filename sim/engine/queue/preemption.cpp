#include "sim/engine/queue/preemption.hpp"

#include <algorithm>

#include "model/util/strings.hpp"

namespace sjp::engine {
namespace {

using Type = PreemptPolicy::Type;

/// Longer than any real chain of QOS: it only stops those that form a loop.
constexpr std::uint32_t most_depth = 32;

PreemptMode mode_named(const std::string& name, const PreemptPolicy& policy) {
  if (name == "SUSPEND") return PreemptMode::suspend;
  if (name == "REQUEUE" && policy.requeues) return PreemptMode::requeue;
  return name == "REQUEUE" || name == "CANCEL" ? PreemptMode::cancel : PreemptMode::off;
}

std::ptrdiff_t shared_nodes(const Preemptable& job, std::span<const NodeAllocation> shares) {
  return std::ranges::count_if(job.shares, [&](const NodeAllocation& own) {
    return std::ranges::binary_search(shares, own.node, {}, &NodeAllocation::node);
  });
}

}  // namespace

Preemption::Preemption(const SlurmConf& conf, const Accounting& accounting, const Machine& machine)
    : conf_(conf), outlook_(machine.allocations()), chooser_(machine) {
  for (const Partition& partition : conf.cluster.partitions)
    preemptible_partitions_.push_back(is_preemptible(conf.cluster, partition));
  for (std::uint32_t round = 0; conf.preemption.type == Type::qos && round < most_depth; ++round) {
    for (const Qos& qos : accounting.qos) {
      for (const std::string& name : qos.preempts) {
        const Qos* const below = accounting.find_qos(name);
        if (below == nullptr || below == &qos) continue;
        const std::uint32_t depth = std::min(most_depth - level_of(&qos) + 1, most_depth);
        depths_[below] = std::max(depths_[below], depth);
      }
    }
  }
}

std::uint32_t Preemption::level_of(const Qos* qos) const {
  const auto found = depths_.find(qos);
  return most_depth - (found == depths_.end() ? 0 : found->second);
}

void Preemption::note_start(Preemptable job, PartitionIndex partition) {
  const PreemptPolicy& policy = conf_.preemption;
  const Partition& own = conf_.cluster.partitions[partition];
  if (policy.type == Type::qos && depths_.contains(job.qos)) {
    job.mode =
        mode_named(job.qos->preempt_mode.empty() ? policy.mode : job.qos->preempt_mode, policy);
    job.grace_s = job.qos->grace_s;
  } else if (policy.type == Type::partition_prio && preemptible_partitions_[partition]) {
    job.mode = mode_named(own.preempt_mode, policy);
    job.grace_s = own.grace_s;
  }
  if (job.mode == PreemptMode::off) return;
  // Slurm honours the exempt time only for jobs that would be ended.
  const Seconds exempt_s =
      job.qos != nullptr ? job.qos->preempt_exempt_s.value_or(policy.exempt_s) : policy.exempt_s;
  job.exempt_until = job.start_at + (job.mode == PreemptMode::suspend ? 0 : exempt_s);
  exempt_until_ = std::max(exempt_until_, job.exempt_until);
  const HoldKey key = job.job;
  running_[key] = std::move(job);
}

bool Preemption::yields(const Preemptable& job, const Owner& owner, const PartitionRequest& option,
                        Time now) const {
  if (now < job.exempt_until) return false;
  if (conf_.preemption.type == Type::partition_prio) return option.tier > job.tier;
  return owner.qos != nullptr && owner.qos != job.qos &&
         contains(owner.qos->preempts, job.qos->name);
}

bool Preemption::may_preempt(const Owner& owner, const PartitionRequest& option, Time now) const {
  return std::ranges::any_of(
      running_, [&](const auto& entry) { return yields(entry.second, owner, option, now); });
}

Preemption::Candidates Preemption::candidates(const Owner& owner, const PartitionRequest& option,
                                              const NodeSet& nodes, Time now) {
  const auto is_usable = [&](const NodeAllocation& share) { return nodes.contains(share.node); };
  Candidates found;
  for (auto& [key, job] : running_) {
    if (yields(job, owner, option, now) && std::ranges::any_of(job.shares, is_usable))
      found.push_back(&job);
  }
  std::ranges::sort(found, {}, [this](const Preemptable* job) {
    const std::int64_t standing =
        conf_.preemption.type == Type::qos ? std::int64_t{job->qos->priority} : job->tier;
    return conf_.scheduler.preempt_youngest_first
               ? std::tuple(!job->is_doomed, -job->start_at, std::size_t{0}, job->order)
               : std::tuple(!job->is_doomed, standing, job->shares.size(), job->order);
  });
  return found;
}

std::size_t Preemption::needed_of(const Candidates& candidates, const Shape& shape,
                                  const UsableNodes& room) {
  outlook_.begin(shape, room);
  for (std::size_t at = 0; at < candidates.size(); ++at) {
    // A suspended job keeps its memory and its GPUs.
    const bool stays = candidates[at]->mode == PreemptMode::suspend;
    for (const NodeAllocation& share : candidates[at]->shares)
      outlook_.release(candidates[at]->job, share.node,
                       stays ? Tres{.cpus = share.held.cpus} : share.held);
    if (outlook_.fits()) return at + 1;
  }
  return 0;
}

Preemption::Plan Preemption::plan(const Owner& owner, const PartitionRequest& option, NodeRule rule,
                                  const UsableNodes& room, Time now) {
  Plan plan = {.victims = candidates(owner, option, room.nodes, now)};
  Candidates& jobs = plan.victims;
  // Slurm takes jobs away until there is room. To spare those that were of no use, it then begins
  // again with the last that it took.
  for (std::int32_t pass = 0;; ++pass) {
    const auto needed = static_cast<std::ptrdiff_t>(needed_of(jobs, option.shape, room));
    if (needed == 0) return {};
    plan.shares = chooser_.choose(rule, option.shape, outlook_);
    if (pass > conf_.scheduler.preempt_reorder_count || pass + 1 >= std::ssize(jobs)) {
      jobs.erase(jobs.begin() + needed, jobs.end());
      break;
    }
    std::rotate(jobs.begin(), jobs.begin() + needed - 1, jobs.begin() + needed);
    if (conf_.scheduler.preempt_strict_order) continue;
    std::ranges::stable_sort(
        jobs.begin() + 1, jobs.begin() + needed, std::greater{},
        [&](const Preemptable* job) { return shared_nodes(*job, plan.shares); });
  }
  std::erase_if(jobs, [&](const Preemptable* job) { return shared_nodes(*job, plan.shares) == 0; });
  return plan;
}

}  // namespace sjp::engine
