#include "io/traces/table/row_notes.hpp"

#include <algorithm>
#include <array>
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

std::string note(std::string_view verb, const std::string& reason, const RowCount& rows) {
  std::string text = std::string(verb) + " " + counted(rows.count, "row") + ": " + reason;
  if (rows.first_lines.empty()) return text;
  Names lines;
  for (const std::int64_t line : rows.first_lines) lines.push_back(std::to_string(line));
  if (rows.count > std::ssize(lines)) lines.emplace_back("...");
  return text + (rows.count == 1 ? " (line " : " (lines ") + join(lines, ", ") + ")";
}

}  // namespace

std::vector<RowNote> weighed_row_notes(const Trace& trace) {
  using namespace harmless;
  constexpr std::array usual = {step, pending, never_started, repeat, later_part, held};
  std::vector<RowNote> notes;
  for (const std::string& warning : trace.warnings) notes.push_back({warning, 1});
  for (const auto* fates : {&trace.skipped, &trace.adjusted}) {
    for (const auto& [reason, rows] : *fates) {
      const double share =
          static_cast<double>(rows.count) / static_cast<double>(trace.jobs.size() + 1);
      notes.push_back({note(fates == &trace.skipped ? "skipped" : "adjusted", reason, rows),
                       std::ranges::count(usual, reason) > 0 ? 0 : std::min(share, 1.0)});
    }
  }
  return notes;
}

Names row_notes(const Trace& trace) {
  Names lines;
  for (RowNote& one : weighed_row_notes(trace)) lines.push_back(std::move(one.text));
  return lines;
}

}  // namespace sjp
