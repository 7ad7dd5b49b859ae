#include "apps/sjpd/daemon/latest_status.hpp"

#include <algorithm>

namespace sjp {

void LatestStatus::publish(std::shared_ptr<const Status> status) {
  // The old status may be the last owner of a large queue, which is freed outside the lock.
  const std::scoped_lock lock(mutex_);
  status_.swap(status);
  ++publications_;
  published_.notify_all();
}

void LatestStatus::set_problem(Part part, const std::string& text, Time now) {
  const std::scoped_lock lock(mutex_);
  if (text.empty()) {
    problems_.erase(part);
  } else {
    problems_.try_emplace(part, Problem{.since = now}).first->second.text = text;
  }
}

void LatestStatus::add_warning(Event warning) {
  constexpr std::size_t max_warnings = 10;
  const std::scoped_lock lock(mutex_);
  if (warnings_.size() == max_warnings) warnings_.erase(warnings_.begin());
  warnings_.push_back(std::move(warning));
}

Status LatestStatus::latest() const {
  const std::scoped_lock lock(mutex_);
  Status status = *status_;
  status.problems.insert(problems_.begin(), problems_.end());
  status.warnings.insert(status.warnings.end(), warnings_.begin(), warnings_.end());
  std::ranges::stable_sort(status.warnings, {}, &Event::at);
  return status;
}

std::int64_t LatestStatus::publications() const {
  const std::scoped_lock lock(mutex_);
  return publications_;
}

void LatestStatus::await(const std::function<bool(const Status&)>& condition) const {
  std::unique_lock lock(mutex_);
  published_.wait_for(lock, std::chrono::seconds(3), [&] { return condition(*status_); });
}

}  // namespace sjp
