// Ports that live in memory. Any thread may call them.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "model/daemon/ports.hpp"

namespace sjp::test {

class MemoryJournal final : public Journal {
 public:
  void append(std::span<const Event> events) override;
  Recovery recover() override;

  [[nodiscard]] std::vector<Event> events() const;
  /// Those of one type.
  template <class What>
  [[nodiscard]] std::vector<What> all() const {
    std::vector<What> found;
    for (const Event& event : events()) {
      if (const auto* what = std::get_if<What>(&event.what)) found.push_back(*what);
    }
    return found;
  }
  /// Such as `move intended, move applied`.
  [[nodiscard]] std::string changes_of(JobId job) const;
  /// Whether its last word on the job is the intent to make this change.
  [[nodiscard]] bool holds_intent(const JobChange& change) const;
  /// As if the database had been deleted.
  void erase();

  /// Runs before each call, which it may fail by throwing.
  std::function<void()> before_call;
  /// False keeps only what `recover` needs.
  bool keeps_events = true;

 private:
  mutable std::mutex mutex_;
  std::vector<Event> events_;
  std::map<std::string, QosEvent> last_qos_events_;
  std::map<JobId, JobChange> open_intents_;
  Time seen_until_ = 0;
};

class StatusBoard final : public StatusSink {
 public:
  void publish(std::shared_ptr<const Status> status) override;
  [[nodiscard]] std::shared_ptr<const Status> latest() const;

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Status> latest_ = std::make_shared<const Status>();
};

class Switch final : public DisableSwitch {
 public:
  bool is_on(const std::string&) override { return on; }

  std::atomic<bool> on = false;
};

class WallCalendar final : public Calendar {
 public:
  Time now() override;
};

}  // namespace sjp::test
