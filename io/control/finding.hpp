// A row of `sjpctl doctor`. The daemon makes most of them, and sjpctl the rest.
#pragma once

#include "io/control/protocol.hpp"

namespace sjp {

enum class Verdict : std::uint8_t {
  ok,
  /// sjp copes, but can do less.
  note,
  warning,
  /// sjp cannot do its work.
  failure,
};

struct Finding {
  std::string check;
  Verdict verdict = Verdict::ok;
  std::string text;
  std::string mend;
};

[[nodiscard]] std::string_view to_string(Verdict verdict);

/// Adds a row for each to a JSON array.
void append_findings(Json& rows, const std::vector<Finding>& findings);

}  // namespace sjp
