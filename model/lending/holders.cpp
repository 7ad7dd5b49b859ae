#include "model/lending/holders.hpp"

#include "model/room/queue_summary.hpp"

namespace sjp {
namespace {

void add_amounts(Amounts& sum, const Amounts& more) {
  std::ranges::transform(sum, more, sum.begin(), std::plus());
}

}  // namespace

void Holders::see(const std::shared_ptr<const Queue>& queue) {
  const JobList none;
  (last_ ? last_->jobs : none).for_each_change_to(queue->jobs, [&](const Job* was, const Job* is) {
    if (was != nullptr && was->state == JobState::running) count(*was, -1);
    if (is != nullptr && is->state == JobState::running) count(*is, 1);
  });
  last_ = queue;
}

void Holders::count(const Job& job, std::int32_t sign) {
  const JobDetail& detail = *job.detail;
  const Request& request = detail.request;
  std::optional<PartitionIndex> partition;
  for (const std::string& name : request.partitions) {
    if (!partition) partition = site_.cluster.find_partition(name);
  }
  if (!partition) return;
  const Holding held = holding_of(detail, site_.cluster);
  if (!is_on_loan(job))
    return ledger_.caps_of(request, request.qos, *partition).add(held, false, sign);

  const JobCaps& caps = ledger_.caps_of(request, detail.mark.qos->own, *partition);
  caps.add(held, !detail.mark.is_owed, sign);
  if (caps.count_loans()) loans_that_count_ += sign;
  if (const Qos* twin = site_.accounting.find_qos(request.qos))
    ledger_.caps_under(*twin, request).add(held, true, sign);
  if (detail.mark.is_owed) return;
  Borrowed& borrowed = by_user_[request.uid];
  borrowed.cpus += std::int64_t{sign} * held.tres.cpus;
  count_borrowed(detail, site_.cluster.partitions[*partition], sign);
  borrowed.loans += sign;
  if (borrowed.loans == 0) by_user_.erase(request.uid);
}

void Holders::count_borrowed(const JobDetail& detail, const Partition& partition,
                             std::int32_t sign) {
  const bool may_be_long = time_limit_in(partition, detail.request) >= day_s;
  for (const auto& [node, held] : detail.shares) {
    const std::int64_t times = sign;
    const Amounts amounts = {times * held.cpus, times * held.mem_mb, times * held.gpus};
    for (const PartitionIndex index : layout_.partitions_with(node)) {
      add_amounts(lent_[index].all, amounts);
      if (!may_be_long) continue;
      add_amounts(lent_[index].maybe_long, amounts);
      add_amounts(by_user_[detail.request.uid].maybe_long[index], amounts);
    }
  }
}

std::vector<LoanRoom::Lent> Holders::lent(const RunTimes& run_times) const {
  std::vector<LoanRoom::Lent> all = lent_;
  for (const auto& [uid, borrowed] : by_user_) {
    if (borrowed.maybe_long.empty() || run_times.likely_run_s(uid, day_s) < day_s) continue;
    for (const auto& [index, amounts] : borrowed.maybe_long)
      add_amounts(all[index].likely_long, amounts);
  }
  return all;
}

std::int64_t Holders::lent_cpus_of(std::uint32_t uid) const {
  const auto user = by_user_.find(uid);
  return user == by_user_.end() ? 0 : user->second.cpus;
}

}  // namespace sjp
