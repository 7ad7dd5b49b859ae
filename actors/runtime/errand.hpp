// A command on its way through the actors.
#pragma once

#include <atomic>

#include "actors/graph.hpp"

namespace sjp::actors {

/// It rides along with every message that it causes, and replies when the last of them is gone.
/// So the reply comes exactly once, whichever actor fails on the way.
class Errand {
 public:
  enum class Kind : std::uint8_t { cycle, recheck, release, undo, stop };

  Errand(Kind kind, Reply reply, JobId job = {})
      : kind_(kind), job_(job), reply_(std::move(reply)) {}
  Errand(const Errand&) = delete;
  Errand& operator=(const Errand&) = delete;
  ~Errand();

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] JobId job() const { return job_; }
  /// `undo` and `stop`: they take everything back, outside the rate limit.
  [[nodiscard]] bool sweeps() const { return kind_ == Kind::undo || kind_ == Kind::stop; }

  /// An errand begins as one part. This turns one part into so many, which may be none.
  void split(std::size_t parts) { open_parts_ += static_cast<std::int64_t>(parts) - 1; }
  void count(Outcome outcome);
  [[nodiscard]] std::int64_t applied_so_far() const { return applied_; }
  /// The first reason stands.
  void fail(const std::string& reason);

 private:
  Kind kind_;
  JobId job_;
  Reply reply_;
  std::atomic<std::int64_t> open_parts_ = 1;
  std::atomic<std::int64_t> applied_ = 0;
  std::atomic<std::int64_t> refused_ = 0;
  std::atomic<std::int64_t> failed_ = 0;
  std::atomic<bool> has_error_ = false;
  std::string error_;
};

/// Null for routine work.
using ErrandPtr = std::shared_ptr<Errand>;

}  // namespace sjp::actors
