#pragma once

#include <string>
#include <string_view>

namespace sjp {

/// A user's text as one CSV cell: printable, quoted where need be, and behind an apostrophe if a
/// spreadsheet would take it for a formula.
[[nodiscard]] std::string csv_cell(std::string_view text);

}  // namespace sjp
