#include "tests/actors/support/stand_ins.hpp"

#include <ctime>

#include "model/util/strings.hpp"

namespace sjp::test {

void MemoryJournal::append(std::span<const Event> events) {
  if (before_call) before_call();
  const std::scoped_lock lock(mutex_);
  for (const Event& event : events) {
    if (keeps_events) events_.push_back(event);
    if (const auto* qos = std::get_if<QosEvent>(&event.what)) {
      last_qos_events_[qos->change.qos] = *qos;
    } else if (const auto* job = std::get_if<ChangeEvent>(&event.what)) {
      open_intents_.erase(job->change.job);
      if (job->outcome == Outcome::intended || job->outcome == Outcome::unknown) {
        open_intents_[job->change.job] = job->change;
      }
    } else if (std::holds_alternative<Sample>(event.what) ||
               std::holds_alternative<JobEvent>(event.what)) {
      seen_until_ = std::max(seen_until_, event.at);
    }
  }
}

Recovery MemoryJournal::recover() {
  if (before_call) before_call();
  const std::scoped_lock lock(mutex_);
  Recovery recovery{.seen_until = seen_until_};
  for (const auto& [qos, event] : last_qos_events_) recovery.last_qos_events.push_back(event);
  for (const auto& [job, change] : open_intents_) recovery.open_intents.push_back(change);
  return recovery;
}

std::vector<Event> MemoryJournal::events() const {
  const std::scoped_lock lock(mutex_);
  return events_;
}

std::string MemoryJournal::changes_of(JobId job) const {
  Names steps;
  for (const ChangeEvent& event : all<ChangeEvent>()) {
    if (event.change.job != job) continue;
    steps.push_back(std::string(to_string(event.change.kind)) + " " +
                    std::string(to_string(event.outcome)));
  }
  return join(steps, ", ");
}

bool MemoryJournal::holds_intent(const JobChange& change) const {
  const std::scoped_lock lock(mutex_);
  const auto found = open_intents_.find(change.job);
  return found != open_intents_.end() && same_fields(found->second.after, change.after);
}

void MemoryJournal::erase() {
  const std::scoped_lock lock(mutex_);
  events_.clear();
  last_qos_events_.clear();
  open_intents_.clear();
  seen_until_ = 0;
}

void StatusBoard::publish(std::shared_ptr<const Status> status) {
  const std::scoped_lock lock(mutex_);
  latest_ = std::move(status);
}

std::shared_ptr<const Status> StatusBoard::latest() const {
  const std::scoped_lock lock(mutex_);
  return latest_;
}

Time WallCalendar::now() { return std::time(nullptr); }

}  // namespace sjp::test
