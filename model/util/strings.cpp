#include "model/util/strings.hpp"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <cmath>

#include "model/util/time.hpp"

namespace sjp {
namespace {

char lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// The length of the character that the text begins with. It is zero if that is not UTF-8, or would
/// control a terminal, or break or reorder a line.
std::size_t harmless_length(std::string_view text) {
  const char* at = text.begin();
  if (utf8::find_invalid(at, text.substr(0, 4).end()) == at) return 0;
  const char32_t code = utf8::unchecked::next(at);
  const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return control || reorders ? 0 : static_cast<std::size_t>(at - text.begin());
}

}  // namespace

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    if (end > 0) pieces.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  std::string text;
  for (const std::string& piece : pieces) {
    if (&piece != pieces.data()) text += separator;
    text += piece;
  }
  return text;
}

std::string_view trim(std::string_view text) {
  const auto is_space = [](char letter) { return letter == ' ' || (letter >= 9 && letter <= 13); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), lower);
  return lowered;
}

bool equal_ignoring_case(std::string_view one, std::string_view other) {
  return std::ranges::equal(one, other, {}, lower, lower);
}

bool contains(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

bool same_set(const std::vector<std::string>& one, const std::vector<std::string>& other) {
  const auto within = [](const auto& part, const auto& whole) {
    return std::ranges::all_of(part, [&](const auto& name) { return contains(whole, name); });
  };
  return one == other || (within(one, other) && within(other, one));
}

std::string memory_text(std::int64_t mem_mb) {
  if (mem_mb < 1024) return fmt::format("{}M", mem_mb);
  if (mem_mb % 1024 == 0) return fmt::format("{}G", mem_mb / 1024);
  return fmt::format("{:.1f}G", static_cast<double>(mem_mb) / 1024);
}

std::string duration_text(double seconds) {
  const double length = std::abs(seconds);
  if (length < 2 * minute_s) return fmt::format("{:.0f} s", seconds);
  if (length < 2 * hour_s) return fmt::format("{:.0f} min", seconds / minute_s);
  if (length < 2 * day_s) return fmt::format("{:.1f} h", seconds / hour_s);
  return fmt::format("{:.1f} d", seconds / day_s);
}

std::string printable(std::string_view text) {
  std::string safe;
  safe.reserve(text.size());
  while (!text.empty()) {
    const std::size_t length = harmless_length(text);
    if (length > 0) {
      safe += text.substr(0, length);
    } else {
      safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return safe;
}

}  // namespace sjp
