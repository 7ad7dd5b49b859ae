#include "apps/sjpsim/warnings.hpp"

#include <algorithm>

#include "model/util/strings.hpp"

namespace sjp {

void Warnings::add(double weight, const std::string& line) {
  if (std::ranges::count(all_, line, &RowNote::text) == 0) all_.push_back({line, weight});
}

void Warnings::add(double weight, const Names& lines) {
  for (const std::string& line : lines) add(weight, line);
}

void Warnings::add(const Warnings& more) {
  for (const auto& [text, weight] : more.all_) add(weight, text);
}

void Warnings::add_rows_of(const Trace& trace, bool is_record) {
  const auto is_moot = [&](const std::string& text) {
    const auto has = [&](std::string_view fate) { return text.find(fate) != npos; };
    return (is_record && (has(harmless::held) || has("run time cut to the"))) ||
           (!trace.unstarted.empty() && text.starts_with("skipped") &&
            (has("pending") || has(harmless::never_started)));
  };
  for (const auto& [text, weight] : weighed_row_notes(trace)) {
    if (!is_moot(text)) add(weight, text);
  }
}

Names Warnings::lines() const {
  std::vector<RowNote> sorted = all_;
  std::ranges::stable_sort(sorted, std::greater{}, &RowNote::weight);
  Names lines;
  Names folded;
  for (const auto& [text, weight] : sorted) (weight > harmless ? lines : folded).push_back(text);
  if (!folded.empty()) lines.push_back("of little weight: " + join(folded, "; "));
  return lines;
}

}  // namespace sjp
