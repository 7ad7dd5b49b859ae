#pragma once

#include <cstdint>
#include <mutex>
#include <string>

namespace sjp {

/// A bar on standard error, if that is decorated. It is wiped when its owner ends.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// Any thread may call it, as often as it likes: it draws only when the percentage changes.
  void update(std::int64_t done, std::int64_t total);

 private:
  std::string label_;
  bool visible_;
  std::mutex mutex_;
  std::int64_t drawn_percent_ = -1;
};

}  // namespace sjp
