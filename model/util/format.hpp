// Pieces of messages.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sjp {

/// A value from outside, in quotes, printable, and cut short if it is long.
[[nodiscard]] std::string quoted_text(std::string_view text);

/// `1 job` or `28,481 jobs`.
[[nodiscard]] std::string counted(std::int64_t count, std::string_view noun);

/// `28,481`.
[[nodiscard]] std::string grouped(std::int64_t number);

/// In the fewest digits that read back the same: `0.25`, `100000` or `1e-09`.
[[nodiscard]] std::string shortest(double number);

/// The name that the fewest edits turn the text into, whatever the letter case; empty if there are
/// no names.
[[nodiscard]] std::string nearest_name(std::string_view text,
                                       const std::vector<std::string>& names);

}  // namespace sjp
