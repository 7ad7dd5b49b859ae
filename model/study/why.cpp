#include "model/study/why.hpp"

#include <algorithm>

namespace sjp {

void Why::add(const Why& other, double times) {
  if (waiting_jobs.empty()) {
    std::tie(from, until, waiting_jobs, idle_cpus, idle_gpus, assumed, inferred) =
        std::tie(other.from, other.until, other.waiting_jobs, other.idle_cpus, other.idle_gpus,
                 other.assumed, other.inferred);
  }
  for (const auto sum :
       {&Why::limit_beside_room_s, &Why::gpu_wait_s, &Why::jobs, &Why::pending_jobs,
        &Why::cancelled_jobs, &Why::users, &Why::user_mean_wait_s, &Why::jobs_capped_by_reason,
        &Why::jobs_found_capped})
    this->*sum += times * other.*sum;
  idle_gpu_hours.add(other.idle_gpu_hours, times);
  wait_s.add(other.wait_s, times);
  idle_cpu_hours.add(other.idle_cpu_hours, times);
  for (const auto& [text, seconds] : other.behind) behind[text].add(seconds, times);
  for (const auto& [grouping, table] : other.by) {
    for (const auto& [name, seconds] : table) by[grouping][name].add(seconds, times);
  }
}

std::string Why::most_behind(Cause cause) const {
  const auto most =
      std::ranges::max_element(behind, {}, [cause](const auto& row) { return row.second[cause]; });
  return most != behind.end() && most->second[cause] > 0 ? most->first : "";
}

std::vector<std::pair<std::string, ByCause>> ranked(const Why::Table& table) {
  std::vector<std::pair<std::string, ByCause>> rows(table.begin(), table.end());
  std::erase_if(rows, [](const auto& row) { return row.second.total() <= 0; });
  std::ranges::stable_sort(rows, std::greater{},
                           [](const auto& row) { return row.second.total(); });
  return rows;
}

std::vector<CauseInfo> ranked(const ByCause& amounts) {
  std::vector<CauseInfo> causes(all_causes.begin(), all_causes.end());
  std::erase_if(causes, [&](const CauseInfo& info) { return amounts[info.cause] <= 0; });
  std::ranges::stable_sort(causes, std::greater{},
                           [&](const CauseInfo& info) { return amounts[info.cause]; });
  return causes;
}

}  // namespace sjp
