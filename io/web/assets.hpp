// What the report and the live view share. All of it is compiled in, so no page fetches anything.
#pragma once

#include <string_view>

namespace sjp {

/// Chart.js, with its licence notice.
[[nodiscard]] std::string_view chart_js();

[[nodiscard]] std::string_view theme_css();

/// Defines `ui`. It comes after `chart_js`.
[[nodiscard]] std::string_view theme_js();

}  // namespace sjp
