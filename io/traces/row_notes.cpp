#include "io/traces/row_notes.hpp"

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

Names row_notes(const Trace& trace) {
  Names notes = trace.warnings;
  for (const auto& [reason, rows] : trace.skipped) notes.push_back(note("skipped", reason, rows));
  for (const auto& [reason, rows] : trace.adjusted) notes.push_back(note("adjusted", reason, rows));
  return notes;
}

}  // namespace sjp
