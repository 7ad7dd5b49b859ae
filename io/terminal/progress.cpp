#include "io/terminal/progress.hpp"

#include <algorithm>
#include <cstdio>

#include "io/terminal/style.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr std::size_t bar_width = 30;
constexpr const char* wipe_line = "\r\033[K";

}  // namespace

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)), visible_(is_decorated(Stream::err)) {}

ProgressBar::~ProgressBar() {
  if (visible_ && drawn_percent_ >= 0) std::fputs(wipe_line, stderr);
}

void ProgressBar::print_line_if_due(std::int64_t percent) {
  // Over all bars, since a search has many short stages.
  static std::chrono::steady_clock::time_point last_at = began_;
  const auto now = std::chrono::steady_clock::now();
  if (now - last_at < std::chrono::seconds(30) || percent == 0 || percent == 100) return;
  last_at = now;
  const double spent_s = std::chrono::duration<double>(now - began_).count();
  const double left_s = spent_s * static_cast<double>(100 - percent) / static_cast<double>(percent);
  // The first few percent say little of the pace.
  const std::string estimate =
      percent < 5 ? "" : ", and about " + duration_text(left_s) + " of this stage to go";
  const std::string line = label_ + ": " + std::to_string(percent) + "% done" + estimate + "\n";
  std::fputs(line.c_str(), stderr);
}

void ProgressBar::update(std::int64_t done, std::int64_t total) {
  if (total <= 0) return;
  const std::int64_t percent = std::clamp<std::int64_t>(done, 0, total) * 100 / total;
  const std::scoped_lock lock(mutex_);
  if (percent == drawn_percent_) return;
  drawn_percent_ = percent;
  if (!visible_) return print_line_if_due(percent);
  std::string bar(static_cast<std::size_t>(percent) * bar_width / 100, '#');
  bar.resize(bar_width, '.');
  const std::string line = wipe_line + label_ + " [" + bar + "] " + std::to_string(percent) + "%";
  std::fputs(line.c_str(), stderr);
}

}  // namespace sjp
