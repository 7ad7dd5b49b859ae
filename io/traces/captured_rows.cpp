#include "io/traces/captured_rows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/traces/sacct/columns.hpp"
#include "model/slurm/admin_comment.hpp"
#include "model/slurm/tres_parse.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

/// Of `sacct::full_format`, which ends with the constraint.
constexpr std::size_t qos_column = 4;
constexpr std::size_t start_column = 7;
constexpr std::size_t limit_column = 10;
constexpr std::size_t plain_columns = std::ranges::count(sacct::full_format, ',') + 1;

/// A job or a step.
struct PrintedRow {
  /// MaxRSS, and then `sacct::full_format`.
  std::string_view head;
  /// The comment and the name, over any number of lines, and what parts them.
  std::string_view tail;
  std::string parting;
};

std::vector<PrintedRow> records_in(std::string_view output) {
  std::vector<PrintedRow> records;
  table::Fields lines;
  table::Fields fields;
  table::split_plain(output, "\n", lines);
  for (const std::string_view line : lines) {
    table::split_plain(line, "|", fields);
    if (fields.size() > plain_columns + 1 && parse_stamp(fields[1 + submit_column])) {
      const std::string parting = fmt::format("|{}|", fields[1 + submit_column]);
      const auto last_column_at =
          static_cast<std::size_t>(fields[plain_columns].data() - line.data());
      if (const std::size_t at = line.find(parting, last_column_at); at != npos) {
        records.push_back({line.substr(0, at), line.substr(at + parting.size()), parting});
        continue;
      }
    }
    if (!records.empty() && !line.empty())
      records.back().tail = {records.back().tail.begin(), line.end()};
  }
  return records;
}

/// With --noconvert, some versions print bytes without a unit.
std::int64_t rss_mb_in(std::string_view text) {
  if (!text.empty() && text.back() > '9') return parse_size_mb(text).value_or(0);
  return divided_up(parse_number<std::int64_t>(text).value_or(0), 1 << 20);
}

}  // namespace

// A constraint, a comment and a name may all hold the delimiter, so the time of submission parts
// them.
std::string detailed_format() {
  return "MaxRSS," + std::string(sacct::full_format) + ",Submit,AdminComment,Submit,JobName";
}

std::string folded_header() {
  Names columns = split(sacct::full_format);
  columns.insert(columns.begin() + 1, {"JobName", "MaxRSS"});
  return join(columns, "|") + "\n";
}

std::string with_steps_folded(std::string_view output, const std::string& salt) {
  struct Row {
    std::string id_and_name;
    std::int64_t rss_mb = 0;
    std::string rest;
  };
  std::vector<Row> rows;
  table::Fields fields;
  for (const auto& [head, tail, parting] : records_in(output)) {
    table::split_plain(head, "|", fields);
    if (fields[1].find('.') != npos) {
      if (!rows.empty()) rows.back().rss_mb = std::max(rows.back().rss_mb, rss_mb_in(fields[0]));
      continue;
    }
    const std::string_view comment = tail.substr(0, tail.find(parting));
    const std::string_view name =
        tail.substr(std::min(comment.size() + parting.size(), tail.size()));
    const std::optional<Mark::QosMove> loan = parse_comment(comment).mark.qos;
    std::string_view& qos = fields[1 + qos_column];
    if (loan && equal_ignoring_case(loan->twin, qos) && loan->own.find_first_of("|\n") == npos)
      qos = loan->own;
    const std::size_t hash = std::hash<std::string>{}(fmt::format("{0}{1}{0}", salt, name));
    rows.push_back({fmt::format("{}|n{:016x}", fields[1], hash), 0,
                    join(Names(fields.begin() + 2, fields.end()), "|")});
  }
  std::string text;
  for (const auto& [start, rss_mb, rest] : rows)
    text += fmt::format("{}|{}|{}\n", start, rss_mb > 0 ? fmt::format("{}M", rss_mb) : "", rest);
  return text;
}

Period span_in(std::string_view row, Time now) {
  // Slurm plans as if a job without a limit ran for a year.
  constexpr Seconds longest_s = 365 * day_s;
  table::Fields fields;
  table::split_plain(row, "|", fields);
  const auto field = [&](std::size_t column) { return fields.at(column + added_columns); };
  const Seconds limit_s = parse_slurm_duration(field(limit_column)).value_or(0);
  return {parse_stamp(field(submit_column)).value_or(never),
          parse_stamp(field(start_column)).value_or(now) + std::min(limit_s, longest_s)};
}

}  // namespace sjp
