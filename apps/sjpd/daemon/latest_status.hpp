#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>

#include "model/daemon/ports.hpp"

namespace sjp {

/// Where the actors post their status, and the daemon its own troubles. Any thread may call, and
/// the lock is held only to copy.
class LatestStatus final : public StatusSink {
 public:
  explicit LatestStatus(Status first) : status_(std::make_shared<Status>(std::move(first))) {}

  void publish(std::shared_ptr<const Status> status) override;

  /// An empty text says that the part works again.
  void set_problem(Part part, const std::string& text, Time now);
  void add_warning(Event warning);

  [[nodiscard]] Status latest() const;
  /// It grows for as long as the actors live.
  [[nodiscard]] std::int64_t publications() const;
  /// Waits until the condition holds, for a few seconds at most.
  void await(const std::function<bool(const Status&)>& condition) const;

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable published_;
  std::shared_ptr<const Status> status_;
  std::int64_t publications_ = 0;
  std::map<Part, Problem> problems_;
  std::vector<Event> warnings_;
};

}  // namespace sjp
