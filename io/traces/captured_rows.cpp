#include "io/traces/captured_rows.hpp"

#include <fmt/format.h>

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

/// Each job or step, with the further lines of its comment and name.
table::Fields records_in(std::string_view output) {
  table::Fields records;
  table::Fields lines;
  table::Fields fields;
  table::split_plain(output, "\n", lines);
  for (const std::string_view line : lines) {
    table::split_plain(line, "|", fields);
    if (fields.size() >= plain_columns + 3 && parse_stamp(fields[1 + submit_column])) {
      records.push_back(line);
    } else if (!records.empty() && !line.empty()) {
      records.back() = {records.back().begin(), line.end()};
    }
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
  for (const std::string_view record : records_in(output)) {
    table::split_plain(record, "|", fields);
    if (fields[1].find('.') != std::string_view::npos) {
      if (!rows.empty()) rows.back().rss_mb = std::max(rows.back().rss_mb, rss_mb_in(fields[0]));
      continue;
    }
    const auto parting_from = [&](auto first) {
      return std::ranges::find(first, fields.end() - 1, fields[1 + submit_column]);
    };
    const auto before_comment = parting_from(fields.begin() + plain_columns + 1);
    const auto before_name = parting_from(std::min(before_comment + 1, fields.end() - 1));
    const std::string name(before_name->end(), record.end());
    const std::string_view comment = {before_comment->end(), before_name->end()};
    const std::optional<Mark::QosMove> loan =
        parse_comment(comment.substr(0, comment.rfind('|')).substr(comment.empty() ? 0 : 1))
            .mark.qos;
    std::string_view qos = fields[1 + qos_column];
    if (loan && equal_ignoring_case(loan->twin, qos) && loan->own.find_first_of("|\n") == npos)
      qos = loan->own;
    rows.push_back(
        {fmt::format("{}|n{:016x}", fields[1],
                     std::hash<std::string>{}(fmt::format("{0}{1}{0}", salt, name))),
         0,
         fmt::format("{}{}{}", std::string_view(fields[2].begin(), fields[1 + qos_column].begin()),
                     qos,
                     std::string_view(fields[1 + qos_column].end(), before_comment->begin() - 1))});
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
