#include "io/terminal/style.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

namespace sjp {
namespace {

std::string_view environment(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

bool is_decorated(Stream stream) {
  return environment("NO_COLOR").empty() && environment("TERM") != "dumb" &&
         isatty(stream == Stream::out ? STDOUT_FILENO : STDERR_FILENO) == 1;
}

std::string styled(std::string_view text, Style style, Stream stream) {
  if (style == Style::plain || !is_decorated(stream)) return std::string(text);
  constexpr std::array<const char*, 6> codes = {"0", "1", "2", "32", "33", "1;31"};
  return fmt::format("\033[{}m{}\033[0m", codes.at(static_cast<std::size_t>(style)), text);
}

}  // namespace sjp
