#include "io/traces/sacct/job_ids.hpp"

#include <algorithm>

#include "model/util/strings.hpp"

namespace sjp::sacct {
namespace {

/// Takes `<mark>number` off the end, if it is there.
std::optional<std::uint32_t> take_suffix(std::string_view& text, char mark,
                                         std::uint32_t otherwise) {
  const std::size_t at = text.find(mark);
  if (at == npos) return otherwise;
  const auto number = parse_number<std::uint32_t>(text.substr(at + 1));
  text = text.substr(0, at);
  return number;
}

}  // namespace

std::optional<RowId> parse_row_id(std::string_view text) {
  RowId row;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), row.id.number);
  if (error != std::errc{}) return std::nullopt;
  std::string_view rest(stop, text.data() + text.size());
  if (rest.empty()) return row;
  if (rest.starts_with("_[")) {
    // sacct cuts a long range short, bracket and all.
    row.kind = RowId::Kind::range;
    row.tasks = rest.substr(2, rest.ends_with(']') ? rest.size() - 3 : npos);
    row.throttle = static_cast<std::int32_t>(
        std::min<std::uint32_t>(take_suffix(row.tasks, '%', 0).value_or(0), max_array_tasks));
    return row;
  }
  if (rest.find('.') != npos) {
    // A spreadsheet's 1.23E+07 is a damaged id.
    if (rest.find("E+") != npos) return std::nullopt;
    row.kind = RowId::Kind::step;
    return row;
  }
  const auto second = parse_number<std::uint32_t>(rest.substr(1));
  if (!second || *second == JobId::no_task || (rest[0] != '_' && rest[0] != '+'))
    return std::nullopt;
  if (rest[0] == '_') {
    row.id.task = *second;
  } else {
    row.kind = RowId::Kind::component;
    row.het_job = row.id.number;
    row.id.number += *second;
  }
  return row;
}

std::optional<std::vector<std::uint32_t>> expand_tasks(std::string_view tasks, std::size_t limit) {
  std::vector<std::uint32_t> numbers;
  for (const std::string& piece : split(tasks)) {
    std::string_view range = piece;
    const auto step = take_suffix(range, ':', 1);
    const auto first = parse_number<std::uint32_t>(range.substr(0, range.find('-')));
    const auto last = take_suffix(range, '-', first.value_or(0));
    if (!step || !first || !last || *step == 0 || *first > *last || *last > max_array_tasks ||
        numbers.size() + (*last - *first) / *step >= limit) {
      return std::nullopt;
    }
    for (std::uint64_t task = *first; task <= *last; task += *step) {
      numbers.push_back(static_cast<std::uint32_t>(task));
    }
  }
  return numbers.empty() ? std::nullopt : std::optional(numbers);
}

}  // namespace sjp::sacct
