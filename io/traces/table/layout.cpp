#include "io/traces/table/layout.hpp"

#include <csv.h>

#include <algorithm>
#include <map>

#include "model/util/strings.hpp"

namespace sjp::table {
namespace {

constexpr std::size_t max_header_bytes = 16 << 10;

bool is_alphanumeric(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9');
}

/// `Job ID`, `job_id` and `JobID%20` are all `jobid`.
Column column_named(std::string_view heading) {
  std::string name = lower_case(heading.substr(0, heading.find('%')));
  std::erase_if(name, [](char letter) { return !is_alphanumeric(letter); });
  return {.name = std::move(name), .heading = printable(trim(heading))};
}

/// What most often stands between the words of a header, apart from blanks and quotes.
std::string likeliest_delimiter(std::string_view line) {
  const auto in_word = [](char letter) {
    return is_alphanumeric(letter) || letter == '_' || letter == '%';
  };
  std::map<std::string, int> counts;
  for (const auto* at = std::ranges::find_if(line, in_word); at != line.end();) {
    const auto* const gap = std::find_if_not(at, line.end(), in_word);
    at = std::find_if(gap, line.end(), in_word);
    std::string between(gap, at);
    std::erase_if(between, [](char letter) { return letter == ' ' || letter == '"'; });
    if (at != line.end() && !between.empty()) ++counts[between];
  }
  const auto most =
      std::ranges::max_element(counts, {}, [](const auto& one) { return one.second; });
  if (most != counts.end()) return most->first;
  return line.find("  ") == npos ? " " : "";
}

bool takes_quotes(std::string_view delimiter) {
  return delimiter == "," || delimiter == ";" || delimiter == "\t";
}

}  // namespace

std::optional<std::size_t> Layout::find(std::string_view name) const {
  const auto found = std::ranges::find(columns, name, &Column::name);
  if (found == columns.end()) return std::nullopt;
  return static_cast<std::size_t>(found - columns.begin());
}

std::optional<Layout> layout_of_header(std::string_view line, Schema schema) {
  // The command that made the table is often pasted above it, and names the columns too.
  if (line.size() > max_header_bytes || line.find("sacct") != npos || line.find('=') != npos) {
    return std::nullopt;
  }
  Layout layout{.delimiter = likeliest_delimiter(line)};
  layout.quotes =
      takes_quotes(layout.delimiter) || (layout.delimiter.size() == 1 && line.starts_with('"'));
  Fields headings;
  split_plain(line, layout.delimiter, headings);
  std::size_t known = 0;
  std::size_t named = 0;
  for (const std::string_view heading : headings) {
    Column& column = layout.columns.emplace_back(column_named(heading));
    if (column.name.empty()) column.shape = Shape::word;
    named += column.name.empty() ? 0 : 1;
    known += schema(column) ? 1 : 0;
  }
  if (known < 2 || (known < 5 && 2 * known <= named)) return std::nullopt;
  for (auto column = layout.columns.rbegin(); column->name.empty(); ++column)
    column->shape = Shape::padding;
  return layout;
}

Layout layout_of_format(std::string_view format, Schema schema, const Fields& sample) {
  Layout layout;
  std::string names(format);
  std::ranges::replace(names, '|', ',');
  for (const std::string& name : split(names))
    schema(layout.columns.emplace_back(column_named(name)));
  std::ptrdiff_t best_count = -1;
  Fields fields;
  for (const std::string_view delimiter : {"|#", "|", "\t", ";", ",", "^", "~", "\x1f", ""}) {
    const std::ptrdiff_t count = std::ranges::count_if(sample, [&](std::string_view line) {
      split_plain(line, delimiter, fields);
      return fields.size() > 1 && 2 * fields.size() > layout.columns.size();
    });
    // Commas and blanks also occur within values, so a later one must do clearly better.
    if (best_count >= 0 && count <= 2 * best_count) continue;
    best_count = count;
    layout.delimiter = delimiter;
  }
  layout.quotes = takes_quotes(layout.delimiter);
  const std::ptrdiff_t padded = std::ranges::count_if(sample, [&](std::string_view line) {
    split_plain(line, layout.delimiter, fields);
    return fields.size() == layout.columns.size() + 1 && fields.back().empty();
  });
  if (!layout.columns.empty() && 2 * padded > best_count)
    layout.columns.push_back({.shape = Shape::padding});
  return layout;
}

void take_widths(Layout& layout, std::string_view rule, Schema schema, std::string_view header) {
  if (layout.delimiter.find_first_not_of(' ') != npos) return;
  Fields runs;
  split_plain(rule, "", runs);
  if (runs.size() < 2 || rule.size() > max_header_bytes) return;
  layout = {.fixed_width = true};
  for (const std::string_view run : runs) {
    const auto offset = static_cast<std::size_t>(run.data() - rule.data());
    Column column = column_named(header.substr(std::min(offset, header.size()), run.size()));
    column.offset = offset;
    column.width = run.size();
    schema(column);
    layout.columns.push_back(std::move(column));
  }
}

void split_plain(std::string_view line, std::string_view delimiter, Fields& fields) {
  fields.clear();
  if (delimiter.empty()) {
    for (line = trim(line); !line.empty(); line = trim(line.substr(fields.back().size()))) {
      fields.push_back(line.substr(0, line.find_first_of(" \t")));
    }
    return;
  }
  while (true) {
    const std::size_t end = delimiter.size() == 1 ? line.find(delimiter[0]) : line.find(delimiter);
    fields.push_back(line.substr(0, end));
    if (end == npos) return;
    line.remove_prefix(end + delimiter.size());
  }
}

bool split_fixed(std::string_view line, const Layout& layout, Fields& fields) {
  fields.clear();
  for (const Column& column : layout.columns) {
    const std::size_t end = column.offset + column.width;
    if (end < line.size() && line[end] != ' ') return false;
    fields.push_back(line.substr(std::min(column.offset, line.size()), column.width));
  }
  return true;
}

Quoting split_quoted(std::string_view line, char delimiter, std::vector<std::string>& values) {
  constexpr unsigned char strict = CSV_STRICT | CSV_STRICT_FINI;
  const auto add = [](void* text, std::size_t size, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(static_cast<char*>(text), size);
  };
  const auto no_letter = [](unsigned char /*letter*/) { return 0; };
  const auto blank = [](unsigned char letter) { return letter == ' ' ? 1 : 0; };
  // Blanks indent sacctmgr's tree, so they are trimmed only in a line that is not strict CSV.
  for (const bool trims : {false, true}) {
    values.clear();
    csv_parser parser{};
    csv_init(&parser, strict);
    csv_set_delim(&parser, static_cast<unsigned char>(delimiter));
    csv_set_term_func(&parser, no_letter);
    csv_set_space_func(&parser, trims ? +blank : +no_letter);
    std::string_view rest = line;
    const auto feed = [&](std::size_t size, unsigned char options) {
      csv_set_opts(&parser, options);
      rest.remove_prefix(csv_parse(&parser, rest.data(), size, add, nullptr, &values));
    };
    // A quote within a bare value is an error to the strict parser, and a letter to us.
    for (feed(rest.size(), strict); trims && !rest.empty() && parser.quoted == 0;
         feed(rest.size(), strict))
      feed(1, 0);
    const bool closed = csv_fini(&parser, add, nullptr, &values) == 0;
    csv_free(&parser);
    if (rest.empty()) return closed ? Quoting::closed : Quoting::open;
  }
  return Quoting::malformed;
}

}  // namespace sjp::table
