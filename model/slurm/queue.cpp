#include "model/slurm/queue.hpp"

#include <algorithm>

namespace sjp {

JobList::JobList(std::vector<Job> jobs) {
  if (!std::ranges::is_sorted(jobs, {}, &Job::id)) std::ranges::sort(jobs, {}, &Job::id);
  append(jobs);
}

void JobList::append(std::vector<Job>& jobs) {
  size_ += jobs.size();
  for (auto job = jobs.begin(); job != jobs.end();) {
    const auto rows = std::make_shared<Rows>();
    Stretch stretch;
    for (; job != jobs.end() && rows->size() < stretch_size; ++job) {
      const Mask bit = Mask{1} << rows->size();
      stretch.all |= bit;
      if (job->state == JobState::pending && !job->is_dormant) stretch.waiting |= bit;
      rows->push_back(std::move(*job));
    }
    stretch.last = rows->back().id;
    stretch.rows = rows;
    stretches_.push_back(std::move(stretch));
  }
  jobs.clear();
}

JobList JobList::with(std::span<Job> changed) const {
  // So few rows are joined to the next stretch, or old jobs would each end up in one of their own.
  constexpr std::size_t too_few = stretch_size / 3;
  JobList next;
  next.stretches_.reserve(stretches_.size() + (changed.size() / too_few) + 1);
  std::vector<Job> rows;
  rows.reserve(2 * stretch_size);
  auto change = changed.begin();
  const auto take_change = [&] {
    if (change->detail) rows.push_back(std::move(*change));
    ++change;
  };
  for (const Stretch& stretch : stretches_) {
    const bool is_last = &stretch == &stretches_.back();
    if (rows.empty() && (change == changed.end() || (stretch.last < change->id && !is_last))) {
      next.stretches_.push_back(stretch);
      next.size_ += static_cast<std::size_t>(std::bit_width(stretch.all));
      continue;
    }
    for (const Job& job : *stretch.rows) {
      while (change != changed.end() && change->id < job.id) take_change();
      if (change != changed.end() && change->id == job.id) {
        take_change();
      } else {
        rows.push_back(job);
      }
    }
    if (rows.size() > too_few && !is_last) next.append(rows);
  }
  while (change != changed.end()) take_change();
  next.append(rows);
  return next;
}

const Job* JobList::first_from(JobId id) const {
  const auto stretch = std::ranges::lower_bound(stretches_, id, {}, &Stretch::last);
  if (stretch == stretches_.end()) return nullptr;
  return &*std::ranges::lower_bound(*stretch->rows, id, {}, &Job::id);
}

const Job* Queue::find(JobId id) const {
  const Job* const found = jobs.first_from(id);
  return found != nullptr && found->id == id ? found : nullptr;
}

}  // namespace sjp
