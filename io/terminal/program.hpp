// What sjpd, sjpctl and sjpsim do alike when they start, warn and fail.
#pragma once

#include <functional>
#include <string_view>

namespace sjp {

/// The release and the build, such as `0.3.0+1a2b3c4d5e6f`. Other code has another.
[[nodiscard]] std::string_view version();

/// Runs a program's body and returns its exit status. An exception becomes `program: cause` on
/// standard error, and 2 for a `UsageError` or else 1. So does output that could not be written.
[[nodiscard]] int run_main(std::string_view program, const std::function<int()>& body) noexcept;

/// `warning: text`, as one line on standard error.
void print_warning(std::string_view text);

}  // namespace sjp
