// Colour, which appears only on a terminal and obeys NO_COLOR.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sjp {

enum class Stream : std::uint8_t { out, err };
enum class Style : std::uint8_t { plain, bold, dim, good, caution, bad };

/// The stream is a terminal that takes escape sequences, and `NO_COLOR` is unset or empty.
[[nodiscard]] bool is_decorated(Stream stream);

/// The text in that style if the stream is decorated, and otherwise as it is.
[[nodiscard]] std::string styled(std::string_view text, Style style, Stream stream = Stream::out);

}  // namespace sjp
