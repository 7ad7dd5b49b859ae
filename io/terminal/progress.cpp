#include "io/terminal/progress.hpp"

#include <algorithm>
#include <cstdio>

#include "io/terminal/style.hpp"

namespace sjp {
namespace {

constexpr std::size_t bar_width = 30;
constexpr const char* wipe_line = "\r\033[K";

}  // namespace

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)), visible_(is_decorated(Stream::err)) {}

ProgressBar::~ProgressBar() {
  if (drawn_percent_ >= 0) std::fputs(wipe_line, stderr);
}

void ProgressBar::update(std::int64_t done, std::int64_t total) {
  if (!visible_ || total <= 0) return;
  const std::int64_t percent = std::clamp<std::int64_t>(done, 0, total) * 100 / total;
  const std::scoped_lock lock(mutex_);
  if (percent == drawn_percent_) return;
  drawn_percent_ = percent;
  std::string bar(static_cast<std::size_t>(percent) * bar_width / 100, '#');
  bar.resize(bar_width, '.');
  const std::string line = wipe_line + label_ + " [" + bar + "] " + std::to_string(percent) + "%";
  std::fputs(line.c_str(), stderr);
}

}  // namespace sjp
