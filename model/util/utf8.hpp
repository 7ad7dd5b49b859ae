// UTF-8, a character at a time.
#pragma once

#include <array>
#include <bit>
#include <string_view>

namespace sjp {

/// By default, what stands for a byte that is not UTF-8.
struct Character {
  char32_t code = 0xfffd;
  std::size_t bytes = 1;
  bool valid = false;
};

/// The text must not be empty.
[[nodiscard]] inline Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return {lead, 1, true};
  if (length == 1 || length > 4 || length > text.size()) return {};
  char32_t code = lead & (0x7fU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((static_cast<unsigned char>(byte) & 0xc0U) != 0x80U) return {};
    code = (code << 6U) | (static_cast<unsigned char>(byte) & 0x3fU);
  }
  constexpr std::array<char32_t, 5> least_for_length = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < least_for_length[length] || surrogate || code > 0x10ffff) return {};
  return {code, length, true};
}

/// It neither controls a terminal, nor breaks or reorders a line.
[[nodiscard]] inline bool is_harmless(char32_t code) {
  const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return !control && !reorders;
}

}  // namespace sjp
