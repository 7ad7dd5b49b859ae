#include "model/util/format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr std::size_t max_shown_bytes = 60;

std::size_t edit_distance(std::string_view one, std::string_view other) {
  std::vector<std::size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : one) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const std::size_t replaced = diagonal + (letter == other[column - 1] ? 0 : 1);
      diagonal =
          std::exchange(row[column], std::min({replaced, row[column] + 1, row[column - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string quoted_text(std::string_view text) {
  return fmt::format("\"{}{}\"", printable(text.substr(0, max_shown_bytes)),
                     text.size() > max_shown_bytes ? "..." : "");
}

std::string grouped(std::int64_t number) {
  std::string text = std::to_string(number);
  const std::size_t first_digit = number < 0 ? 1 : 0;
  for (std::size_t end = text.size(); end > first_digit + 3;) text.insert(end -= 3, ",");
  return text;
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string shortest(double number) {
  const bool everyday = std::abs(number) >= 1e-6 && std::abs(number) < 1e15;
  const auto form = everyday ? std::chars_format::fixed : std::chars_format::general;
  std::array<char, 64> digits{};
  return {digits.data(),
          std::to_chars(digits.data(), digits.data() + digits.size(), number, form).ptr};
}

std::string nearest_name(std::string_view text, const std::vector<std::string>& names) {
  const std::string wanted = lower_case(text.substr(0, max_shown_bytes));
  const auto nearest = std::ranges::min_element(
      names, {}, [&](const std::string& name) { return edit_distance(wanted, lower_case(name)); });
  return nearest == names.end() ? "" : *nearest;
}

}  // namespace sjp
