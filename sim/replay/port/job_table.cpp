#include "sim/replay/port/job_table.hpp"

#include <utility>

namespace sjp::engine {

void JobTable::add(JobRecord record, bool in_array_record) {
  forget_old_jobs();
  if (in_array_record) queued_tasks_[record.id.number].insert(record.id.task);
  if (record.slot >= by_slot_.size()) by_slot_.resize(record.slot + 1);
  const JobId id = record.id;
  JobRecord& kept = records_[id] = std::move(record);
  by_slot_[kept.slot] = &kept;
  note_change(id);
}

void JobTable::set_detail(JobRecord& record, JobDetail detail) {
  record.detail = std::make_shared<const JobDetail>(std::move(detail));
  note_change(record.id);
}

void JobTable::split_off(JobId task) {
  if (!is_in_array_record(task)) return;
  note_change(task);
  const auto array = queued_tasks_.find(task.number);
  array->second.erase(task.task);
  if (array->second.empty()) queued_tasks_.erase(array);
  note_change(task);
}

bool JobTable::is_in_array_record(JobId id) const {
  const auto array = queued_tasks_.find(id.number);
  return array != queued_tasks_.end() && array->second.contains(id.task);
}

void JobTable::note_change(JobId id) {
  ++changes_;
  if (!shown_) return;
  changed_.push_back(is_in_array_record(id) ? JobId{.number = id.number} : id);
  // Nobody reads: stop keeping track, and start afresh when someone does.
  if (changed_.size() > 64 + (4 * records_.size())) {
    changed_.clear();
    shown_.reset();
  }
}

void JobTable::forget_old_jobs() {
  for (; !ended_.empty() && ended_.front().first + keeps_ended_s_ < engine_.now();
       ended_.pop_front()) {
    records_.erase(ended_.front().second);
    note_change(ended_.front().second);
  }
}

void JobTable::started(const Start& start) {
  JobRecord& record = *by_slot_[start.job];
  split_off(record.id);
  JobDetail detail = *record.detail;
  detail.start_at = start.start_at;
  detail.shares.assign(start.shares.begin(), start.shares.end());
  record.partitions_before_start = std::exchange(
      detail.request.partitions, {engine_.conf().cluster.partitions[start.partition].name});
  record.state = JobState::running;
  set_detail(record, std::move(detail));
}

void JobTable::ended(JobSlot job) {
  forget_old_jobs();
  JobRecord& record = *std::exchange(by_slot_[job], nullptr);
  split_off(record.id);
  JobDetail detail = *record.detail;
  detail.end_at = engine_.now();
  detail.shares.clear();
  record.state = JobState::ended;
  set_detail(record, std::move(detail));
  ended_.emplace_back(engine_.now(), record.id);
}

void JobTable::preempted(JobSlot job, PreemptMode mode) {
  if (mode != PreemptMode::requeue) return;
  JobRecord& record = *by_slot_[job];
  JobDetail detail = *record.detail;
  ++detail.restarts;
  detail.submit_at = engine_.now();
  detail.eligible_at = detail.request.begin_at = engine_.now() + Engine::requeue_delay_s;
  detail.start_at = 0;
  detail.shares.clear();
  detail.request.partitions = record.partitions_before_start;
  record.state = JobState::pending;
  set_detail(record, std::move(detail));
}

void JobTable::touched(JobSlot job) {
  if (job < by_slot_.size() && by_slot_[job] != nullptr) note_change(by_slot_[job]->id);
}

std::vector<JobRecord*> JobTable::records_of(JobId id) {
  const JobId first = id.task == JobId::no_task ? JobId{.number = id.number, .task = 0} : id;
  std::vector<JobRecord*> found;
  for (auto one = records_.lower_bound(first); one != records_.end() && one->first <= id; ++one) {
    found.push_back(&one->second);
  }
  return found;
}

const JobRecord* JobTable::shown_as(JobId id) const {
  if (const auto array = queued_tasks_.find(id.number); array != queued_tasks_.end()) {
    if (array->second.contains(id.task)) return nullptr;
    if (id.task == JobId::no_task) id.task = *array->second.begin();
  }
  const auto found = records_.find(id);
  return found == records_.end() ? nullptr : &found->second;
}

void JobTable::read_standing(Job& job, JobSlot slot) const {
  job.reason = engine_.reason(slot);
  job.priority = engine_.priority(slot);
  job.evaluated_at = engine_.seen_at(slot);
}

Job JobTable::row(JobId id, const JobRecord& record) const {
  Job job = {.id = id, .state = record.state, .detail = record.detail};
  if (record.state != JobState::ended) read_standing(job, record.slot);
  if (id == record.id) return job;
  JobDetail detail = *record.detail;
  for (const std::uint32_t task : queued_tasks_.at(id.number)) {
    if (detail.queued_tasks.size() == JobDetail::max_listed_tasks) break;
    detail.queued_tasks.push_back(task);
  }
  detail.unlisted_tasks =
      static_cast<std::int32_t>(queued_tasks_.at(id.number).size() - detail.queued_tasks.size());
  const Job* const before = shown_ ? shown_->find(id) : nullptr;
  job.detail = before != nullptr && *before->detail == detail
                   ? before->detail
                   : std::make_shared<const JobDetail>(std::move(detail));
  return job;
}

std::optional<Job> JobTable::job(JobId id) const {
  if (is_in_array_record(id)) id.task = JobId::no_task;
  const JobRecord* const record = shown_as(id);
  return record == nullptr ? std::nullopt : std::optional(row(id, *record));
}

std::vector<PlannedStart> JobTable::plans() const {
  const std::vector<Promise> promises = engine_.promises();
  // A job has a promise in each of its partitions, and Slurm shows the earliest.
  std::vector<Time> earliest(by_slot_.size(), never);
  for (const Promise& promise : promises) {
    earliest[promise.job] = std::min(earliest[promise.job], promise.start_at);
  }
  std::vector<PlannedStart> all;
  all.reserve(promises.size());
  for (const Promise& promise : promises) {
    if (promise.start_at != earliest[promise.job]) continue;
    JobId id = by_slot_[promise.job]->id;
    if (is_in_array_record(id)) id.task = JobId::no_task;
    all.push_back({promise.node, id, promise.priority, promise.start_at});
  }
  return all;
}

std::uint64_t JobTable::version() const {
  return changes_ + engine_.versions().standings + engine_.versions().promises;
}

std::shared_ptr<const Queue> JobTable::queue() {
  if (shown_ && shown_version_ == version()) return shown_;
  if (!shown_) {
    shown_ = std::make_shared<const Queue>();
    for (const auto& [id, record] : records_) {
      changed_.push_back(is_in_array_record(id) ? JobId{.number = id.number} : id);
    }
  }
  std::ranges::sort(changed_);
  changed_.erase(std::ranges::unique(changed_).begin(), changed_.end());

  Queue next = {.plans = plans()};
  std::vector<JobSlot> slots;
  next.jobs.reserve(shown_->jobs.size() + changed_.size());
  slots.reserve(next.jobs.capacity());
  auto old = shown_->jobs.begin();
  const auto keep_until = [&](auto last) {
    const auto first_slot = shown_slots_.begin() + (old - shown_->jobs.begin());
    slots.insert(slots.end(), first_slot, first_slot + (last - old));
    next.jobs.insert(next.jobs.end(), old, last);
    old = last;
  };
  for (const JobId id : changed_) {
    keep_until(std::ranges::lower_bound(old, shown_->jobs.end(), id, {}, &Job::id));
    if (old != shown_->jobs.end() && old->id == id) ++old;
    if (const JobRecord* record = shown_as(id)) {
      next.jobs.push_back(row(id, *record));
      slots.push_back(record->slot);
    }
  }
  keep_until(shown_->jobs.end());
  if (shown_standings_ != engine_.versions().standings) {
    shown_standings_ = engine_.versions().standings;
    for (std::size_t at = 0; at < slots.size(); ++at) {
      if (next.jobs[at].state == JobState::pending) read_standing(next.jobs[at], slots[at]);
    }
  }
  changed_.clear();
  shown_slots_ = std::move(slots);
  shown_version_ = version();
  return shown_ = std::make_shared<const Queue>(std::move(next));
}

}  // namespace sjp::engine
