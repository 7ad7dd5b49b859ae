#include "sim/engine/queue/accrual.hpp"

#include <utility>

namespace sjp::engine {

void Accrual::count(const Group& group, std::int32_t sign) {
  for (const Cap& cap : group.caps) cap.charge(1, 0, sign);
}

bool Accrual::enter(const PendingEntry& entry, const Owner& owner, PartitionIndex partition) {
  if (entry.job >= tickets_.size()) tickets_.resize(entry.job + 1);
  Ticket& ticket = tickets_[entry.job];
  if (ticket.group != nullptr) return ticket.accrues;
  const auto [found, is_new] = groups_.try_emplace({&owner, owner.in(partition).association});
  Group& group = found->second;
  if (is_new) group.caps = accounts_.accrual_caps(owner, partition);
  if (group.caps.empty()) return true;
  ticket = {&group, entry.order, group.waiting.empty() && !group.caps.front().is_reached()};
  if (ticket.accrues) {
    count(group, 1);
    return true;
  }
  if (group.waiting.empty()) full_.push_back(&group);
  group.waiting.emplace(entry.order, entry.job);
  return false;
}

void Accrual::leave(JobSlot job) {
  if (job >= tickets_.size() || tickets_[job].group == nullptr) return;
  const auto [group, order, accrues] = std::exchange(tickets_[job], {});
  if (accrues) {
    count(*group, -1);
    has_vacancy_ = true;
    return;
  }
  group->waiting.erase({order, job});
  if (group->waiting.empty()) std::erase(full_, group);
}

std::optional<JobSlot> Accrual::admit_next() {
  if (!has_vacancy_) return std::nullopt;
  Group* first = nullptr;
  for (Group* group : full_) {
    if (!group->caps.front().is_reached() &&
        (first == nullptr || *group->waiting.begin() < *first->waiting.begin()))
      first = group;
  }
  has_vacancy_ = first != nullptr;
  if (first == nullptr) return std::nullopt;
  const JobSlot job = first->waiting.extract(first->waiting.begin()).value().second;
  if (first->waiting.empty()) std::erase(full_, first);
  count(*first, 1);
  tickets_[job].accrues = true;
  return job;
}

}  // namespace sjp::engine
