// The one copy of fmt's code. All else includes only <fmt/core.h>, which is quick to compile, and
// the hook's core needs no libfmt inside slurmctld.
#define FMT_HEADER_ONLY
#include <fmt/format.h>

namespace {

/// Every `fmt::format` ends in this function, and taking its address makes the compiler emit it.
[[gnu::used]] std::string (*const emitted)(fmt::string_view, fmt::format_args) = fmt::vformat;

}  // namespace
