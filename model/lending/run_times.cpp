#include "model/lending/run_times.hpp"

#include <algorithm>

namespace sjp {
namespace {

constexpr std::size_t most_runs = 16;
constexpr std::size_t least_runs = 3;

}  // namespace

void RunTimes::see(const std::shared_ptr<const Queue>& queue, Time now) {
  const auto count_running = [this](const Job* job, std::int32_t sign) {
    if (job == nullptr || job->state != JobState::running) return;
    auto& since = by_user_[job->detail->request.uid].running_since;
    std::int32_t& jobs = since[job->detail->start_at];
    jobs += sign;
    if (jobs == 0) since.erase(job->detail->start_at);
  };
  const JobList none;
  (last_ ? last_->jobs : none).for_each_change_to(queue->jobs, [&](const Job* was, const Job* is) {
    count_running(was, -1);
    count_running(is, 1);
    if (!last_ || is == nullptr || is->state != JobState::ended || is->detail->start_at == 0 ||
        (was != nullptr && was->state == JobState::ended))
      return;
    Recent& recent = by_user_[is->detail->request.uid];
    if (recent.runs_s.size() == most_runs) recent.runs_s.pop_front();
    recent.runs_s.push_back(is->detail->end_at - is->detail->start_at);
    recent.longest_s = std::ranges::max(recent.runs_s);
  });
  last_ = queue;
  now_ = now;
}

Seconds RunTimes::likely_run_s(std::uint32_t uid, Seconds limit_s) const {
  const auto user = by_user_.find(uid);
  if (user == by_user_.end() || user->second.runs_s.size() < least_runs) return limit_s;
  // Short jobs end first, so those that have ended would flatter a user whose long ones still run.
  const auto& since = user->second.running_since;
  const Seconds age_s = since.empty() ? 0 : now_ - since.begin()->first;
  return std::min(limit_s, std::max({user->second.longest_s, age_s, Seconds{0}}));
}

}  // namespace sjp
