#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>

namespace sjp {

/// A bar on standard error, if that is decorated. It is wiped when its owner ends. Otherwise the
/// program prints a line each half minute, with an estimate.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// Any thread may call it, as often as it likes: it draws only when the percentage changes.
  void update(std::int64_t done, std::int64_t total);

 private:
  void print_line_if_due(std::int64_t percent);

  std::string label_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  bool visible_;
  std::mutex mutex_;
  std::int64_t drawn_percent_ = -1;
};

}  // namespace sjp
