#pragma once

#include <cstdlib>

#include "model/util/error.hpp"
#include "model/util/strings.hpp"

namespace sjp::test {

/// A number from the environment, by which a campaign makes a test longer.
[[nodiscard]] inline std::uint64_t knob(const char* name, std::uint64_t otherwise) {
  const char* const text = std::getenv(name);
  if (text == nullptr) return otherwise;
  if (const auto number = parse_number<std::uint64_t>(text)) return *number;
  throw UsageError(std::string(name) + " is not a whole number: " + printable(text));
}

}  // namespace sjp::test
