#include "io/control/finding.hpp"

#include <array>
#include <nlohmann/json.hpp>

namespace sjp {

std::string_view to_string(Verdict verdict) {
  constexpr std::array<std::string_view, 4> names = {"ok", "note", "warning", "failure"};
  return names.at(static_cast<std::size_t>(verdict));
}

void append_findings(Json& rows, const std::vector<Finding>& findings) {
  for (const Finding& finding : findings) {
    rows.push_back({{"check", finding.check},
                    {"verdict", to_string(finding.verdict)},
                    {"finding", finding.text},
                    {"mend", finding.mend}});
  }
}

}  // namespace sjp
