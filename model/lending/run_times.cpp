#include "model/lending/run_times.hpp"

#include <algorithm>

namespace sjp {
namespace {

constexpr std::size_t most_runs = 16;
constexpr std::size_t least_runs = 3;

}  // namespace

void RunTimes::see(const std::shared_ptr<const Queue>& queue, Time now) {
  if (last_ && queue != last_) {
    for_each_changed_job(*last_, *queue, [&](const Job* was, const Job* is) {
      if (is == nullptr || is->state != JobState::ended || is->detail->start_at == 0 ||
          (was != nullptr && was->state == JobState::ended))
        return;
      std::deque<Seconds>& runs_s = by_user_[is->detail->request.uid].runs_s;
      if (runs_s.size() == most_runs) runs_s.pop_front();
      runs_s.push_back(is->detail->end_at - is->detail->start_at);
    });
  }
  last_ = queue;
  // Short jobs end first, so those that have ended would flatter a user whose long ones still run.
  for (auto& [uid, recent] : by_user_) recent.age_s = 0;
  for (const Job& job : queue->jobs) {
    if (job.state != JobState::running) continue;
    if (const auto user = by_user_.find(job.detail->request.uid); user != by_user_.end())
      user->second.age_s = std::max(user->second.age_s, now - job.detail->start_at);
  }
}

Seconds RunTimes::likely_run_s(std::uint32_t uid, Seconds limit_s) const {
  const auto user = by_user_.find(uid);
  if (user == by_user_.end() || user->second.runs_s.size() < least_runs) return limit_s;
  return std::min(limit_s, std::max(std::ranges::max(user->second.runs_s), user->second.age_s));
}

}  // namespace sjp
