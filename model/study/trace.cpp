#include "model/study/trace.hpp"

namespace sjp {

void settle_unstarted(Trace& trace) {
  std::vector<TraceJob>& all = trace.unstarted;
  if (all.empty()) return;
  std::ranges::stable_sort(all, {},
                           [](const TraceJob& job) { return std::pair(job.id, job.is_pending); });
  all.erase(std::ranges::unique(all, {}, &TraceJob::id).begin(), all.end());
  Time last_at = 0;
  std::vector<bool> has_run(all.size());
  for (const TraceJob& job : trace.jobs) {
    const Time start_at = job.recorded_start_at == never ? job.submit_at : job.recorded_start_at;
    last_at = std::max(last_at, start_at + job.earlier_run_s + job.run_s);
    const auto same = std::ranges::lower_bound(all, job.id, {}, &TraceJob::id);
    if (same != all.end() && same->id == job.id)
      has_run[static_cast<std::size_t>(same - all.begin())] = true;
  }
  for (const TraceJob& job : all)
    last_at = std::max(last_at, job.left_at == never ? job.submit_at : job.left_at);
  std::vector<TraceJob> kept;
  for (std::size_t at = 0; at < all.size(); ++at) {
    all[at].left_at = std::min(all[at].left_at, last_at);
    if (!has_run[at] && all[at].eligible_at <= all[at].left_at) kept.push_back(all[at]);
  }
  std::ranges::stable_sort(kept, {}, &TraceJob::submit_at);
  all = std::move(kept);
}

}  // namespace sjp
