#include "sim/replay/port/job_table.hpp"

#include <algorithm>

namespace sjp::engine {

void JobTable::add(JobRecord record) {
  forget_old_jobs();
  if (record.slot >= by_slot_.size()) by_slot_.resize(record.slot + 1);
  const JobId id = record.id;
  const auto entry = records_.insert_or_assign(records_.end(), id, std::move(record));
  JobRecord& kept = entry->second;
  by_slot_[kept.slot] = entry;
  if (kept.is_in_array_record) {
    ArrayRecord& array = arrays_[id.number];
    const bool is_last = array.tasks.empty() || array.tasks.back() < id.task;
    array.tasks.insert(is_last ? array.tasks.end() : std::ranges::lower_bound(array.tasks, id.task),
                       id.task);
    if (array.tasks.front() == id.task) array.first = &kept;
    array.detail = nullptr;
  } else {
    kept.alike = dormancy_.join(id, kept.slot, *kept.detail);
  }
  note_change(kept);
}

JobDetail& JobTable::edit(JobRecord& record) {
  if (std::exchange(record.shares_detail, false))
    record.detail = std::make_shared<JobDetail>(*record.detail);
  if (record.is_in_array_record) arrays_.at(record.id.number).detail = nullptr;
  dormancy_.leave(record.alike, record.id);
  note_change(record);
  return *record.detail;
}

void JobTable::split_off(JobId task) {
  if (!arrays_.contains(task.number)) return;
  if (const auto found = records_.find(task); found != records_.end()) split_off(found->second);
}

void JobTable::split_off(JobRecord& task) {
  if (!task.is_in_array_record) return;
  note_change(task);
  task.is_in_array_record = false;
  note_change(task);
  const auto entry = arrays_.find(task.id.number);
  ArrayRecord& array = entry->second;
  array.tasks.erase(array.first == &task ? array.tasks.begin()
                                         : std::ranges::lower_bound(array.tasks, task.id.task));
  array.detail = nullptr;
  if (array.tasks.empty()) {
    arrays_.erase(entry);
  } else if (array.first == &task) {
    array.first = &records_.at({task.id.number, array.tasks.front()});
  }
}

void JobTable::note_change(JobRecord& record) {
  ++changes_;
  if (record.is_in_array_record) {
    note_row({.number = record.id.number}, nullptr);
  } else {
    note_row(record.id, &record);
  }
}

void JobTable::note_row(JobId id, JobRecord* record) {
  if (!shown_ || (!changed_.empty() && changed_.back() == std::pair(id, record))) return;
  changed_.emplace_back(id, record);
  // Nobody reads: stop keeping track, and start afresh when someone does.
  if (changed_.size() > 64 + (4 * records_.size())) {
    changed_.clear();
    shown_.reset();
  }
}

void JobTable::forget_old_jobs() {
  for (; !ended_.empty() && ended_.front().first + keeps_ended_s_ < engine_.now();
       ended_.pop_front()) {
    ++changes_;
    note_row(ended_.front().second->first, nullptr);
    records_.erase(ended_.front().second);
  }
}

void JobTable::started(const Start& start) {
  JobRecord& record = (*by_slot_[start.job])->second;
  split_off(record);
  stop_watching(record);
  JobDetail& detail = edit(record);
  detail.start_at = start.start_at;
  detail.shares.assign(start.shares.begin(), start.shares.end());
  Names& partitions = detail.request.partitions;
  const std::string& own = engine_.conf().cluster.partitions[start.partition].name;
  if (partitions.size() != 1 || partitions[0] != own)
    record.partitions_before_start = std::exchange(partitions, {own});
  record.state = JobState::running;
}

void JobTable::ended(JobSlot job) {
  forget_old_jobs();
  const auto entry = *std::exchange(by_slot_[job], std::nullopt);
  JobRecord& record = entry->second;
  split_off(record);
  stop_watching(record);
  JobDetail& detail = edit(record);
  detail.end_at = engine_.now();
  detail.shares.clear();
  record.state = JobState::ended;
  ended_.emplace_back(engine_.now(), entry);
}

void JobTable::preempted(JobSlot job, PreemptMode mode) {
  if (mode != PreemptMode::requeue) return;
  JobRecord& record = (*by_slot_[job])->second;
  JobDetail& detail = edit(record);
  ++detail.restarts;
  detail.submit_at = engine_.now();
  detail.eligible_at = detail.request.begin_at = engine_.now() + Engine::requeue_delay_s;
  detail.start_at = 0;
  detail.shares.clear();
  if (!record.partitions_before_start.empty())
    detail.request.partitions = std::exchange(record.partitions_before_start, {});
  record.state = JobState::pending;
}

void JobTable::touched(JobSlot job) {
  if (job >= by_slot_.size() || !by_slot_[job]) return;
  JobRecord& record = (*by_slot_[job])->second;
  if (record.alike.kind != nullptr && engine_.eligible_at(job) != record.detail->eligible_at)
    dormancy_.leave(record.alike, record.id);
  note_change(record);
}

void JobTable::stop_watching(JobRecord& record) {
  if (record.place == JobRecord::nowhere) return;
  watched_.back().record->place = record.place;
  watched_[record.place] = watched_.back();
  watched_.pop_back();
  record.place = JobRecord::nowhere;
}

std::vector<JobRecord*> JobTable::records_of(JobId id) {
  const JobId first = id.task == JobId::no_task ? JobId{.number = id.number, .task = 0} : id;
  std::vector<JobRecord*> found;
  for (auto one = records_.lower_bound(first); one != records_.end() && one->first <= id; ++one) {
    found.push_back(&one->second);
  }
  return found;
}

JobStanding JobTable::standing_of(JobSlot slot) const {
  return {engine_.reason(slot), engine_.priority(slot), engine_.seen_at(slot)};
}

Job JobTable::row(const JobRecord& record) const {
  record.shares_detail = true;
  const JobStanding now =
      record.state != JobState::ended ? standing_of(record.slot) : JobStanding{};
  return {.id = record.id,
          .state = record.state,
          .reason = now.reason,
          .priority = now.priority,
          .evaluated_at = now.evaluated_at,
          .detail = record.detail};
}

Job JobTable::row(std::uint32_t number, const ArrayRecord& array) const {
  if (!array.detail) {
    const auto detail = std::make_shared<JobDetail>(*array.first->detail);
    const auto listed =
        static_cast<std::ptrdiff_t>(std::min(array.tasks.size(), JobDetail::max_listed_tasks));
    detail->queued_tasks.assign(array.tasks.begin(), array.tasks.begin() + listed);
    detail->unlisted_tasks = static_cast<std::int32_t>(std::ssize(array.tasks) - listed);
    array.detail = detail;
  }
  Job job = row(*array.first);
  job.id = {.number = number};
  job.detail = array.detail;
  return job;
}

std::optional<Job> JobTable::job(JobId id) const {
  const auto found = records_.find(id);
  if (found != records_.end() && !found->second.is_in_array_record) return row(found->second);
  const auto array = arrays_.find(id.number);
  if (array == arrays_.end() || (found == records_.end() && id.task != JobId::no_task)) return {};
  return row(id.number, array->second);
}

std::vector<PlannedStart> JobTable::plans() {
  const std::vector<Promise> promises = engine_.promises();
  // A job has a promise in each of its partitions, and Slurm shows the earliest.
  earliest_.resize(by_slot_.size());
  for (const Promise& promise : promises) earliest_[promise.job] = never;
  for (const Promise& promise : promises)
    earliest_[promise.job] = std::min(earliest_[promise.job], promise.start_at);
  std::vector<PlannedStart> all;
  all.reserve(promises.size());
  for (const Promise& promise : promises) {
    if (promise.start_at != earliest_[promise.job]) continue;
    const JobRecord& record = (*by_slot_[promise.job])->second;
    const JobId id = record.is_in_array_record ? JobId{.number = record.id.number} : record.id;
    all.push_back({promise.node, id, promise.priority, promise.start_at});
  }
  return all;
}

std::uint64_t JobTable::version() const {
  return changes_ + engine_.versions().standings + engine_.versions().promises;
}

void JobTable::note_new_standings() {
  for (const auto& [record, slot, shown] : watched_) {
    if (standing_of(slot) != shown) changed_.emplace_back(record->id, record);
  }
  for (const auto& [number, array] : arrays_) {
    if (standing_of(array.first->slot) != array.shown)
      changed_.emplace_back(JobId{.number = number}, nullptr);
  }
}

Job JobTable::row_to_show(JobId id, JobRecord* record) {
  if (record == nullptr) {
    const auto array = id.task == JobId::no_task ? arrays_.find(id.number) : arrays_.end();
    if (array == arrays_.end()) return {.id = id};
    Job job = row(id.number, array->second);
    array->second.shown = {job.reason, job.priority, job.evaluated_at};
    return job;
  }
  Job job = row(*record);
  job.is_dormant = record->alike.is_dormant(id);
  if (job.state != JobState::pending || job.is_dormant) return job;
  if (record->place == JobRecord::nowhere) {
    record->place = static_cast<std::uint32_t>(watched_.size());
    watched_.emplace_back();
  }
  watched_[record->place] = {record, record->slot, {job.reason, job.priority, job.evaluated_at}};
  return job;
}

std::shared_ptr<const Queue> JobTable::queue() {
  if (shown_ && shown_version_ == version()) return shown_;
  for (const JobId id : dormancy_.wake()) changed_.emplace_back(id, &records_.at(id));
  if (!shown_) {
    shown_ = std::make_shared<const Queue>();
    for (auto& [id, record] : records_) {
      if (!record.is_in_array_record) changed_.emplace_back(id, &record);
    }
    for (const auto& [number, array] : arrays_)
      changed_.emplace_back(JobId{.number = number}, nullptr);
  } else if (shown_standings_ != engine_.versions().standings) {
    note_new_standings();
  }
  std::ranges::stable_sort(changed_, {}, &std::pair<JobId, JobRecord*>::first);
  std::vector<Job> rows;
  rows.reserve(changed_.size());
  for (std::size_t at = 0; at < changed_.size(); ++at) {
    const auto& [id, record] = changed_[at];
    if (at + 1 == changed_.size() || changed_[at + 1].first != id)
      rows.push_back(row_to_show(id, record));
  }
  changed_.clear();
  shown_standings_ = engine_.versions().standings;
  shown_version_ = version();
  return shown_ = std::make_shared<const Queue>(Queue{shown_->jobs.with(rows), plans()});
}

}  // namespace sjp::engine
