// Small pieces of text handling that every folder needs.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sjp {

inline constexpr std::size_t npos = std::string_view::npos;

/// Empty pieces are left out.
[[nodiscard]] std::vector<std::string> split(std::string_view text, char separator = ',');
[[nodiscard]] std::string join(const std::vector<std::string>& pieces,
                               std::string_view separator = ",");

[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string lower_case(std::string_view text);
[[nodiscard]] bool equal_ignoring_case(std::string_view one, std::string_view other);

[[nodiscard]] bool contains(const std::vector<std::string>& names, std::string_view name);
[[nodiscard]] bool same_set(const std::vector<std::string>& one,
                            const std::vector<std::string>& other);

/// The whole text as a number, or nothing.
template <class Number>
[[nodiscard]] std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  return error == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
}

/// `512M`, `32G` or `1.5G`.
[[nodiscard]] std::string memory_text(std::int64_t mem_mb);

/// `45 s`, `12 min`, `3.4 h` or `2.1 d`.
[[nodiscard]] std::string duration_text(double seconds);

/// A user's text made safe for a terminal, a log line or JSON: control characters, direction
/// overrides and bytes that are not UTF-8 become `\xNN`.
[[nodiscard]] std::string printable(std::string_view text);

}  // namespace sjp
