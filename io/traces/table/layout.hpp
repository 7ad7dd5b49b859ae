// How the lines of a table that sacct or sacctmgr printed divide into fields.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sjp::table {

using Fields = std::vector<std::string_view>;

/// What a column's values look like, by which a row with stray delimiters is put back together.
enum class Shape : std::uint8_t {
  /// Anything on one line, without the delimiter.
  word,
  /// A user's own text, with delimiters and newlines.
  text,
  /// A `word`, unless the delimiter is a comma.
  list,
  /// Features joined by `&`, `|` or commas.
  constraint,
  /// Always empty: what follows the delimiter with which `sacct -p` ends a line.
  padding,
  tres,
  number,
  stamp,
  duration,
  job_id,
  state,
};

struct Column {
  /// In lower case, with only its letters and digits.
  std::string name;
  /// As the file has it, made printable.
  std::string heading;
  Shape shape = Shape::text;
  /// Its values are read, so a row is of no use unless they are certain.
  bool used = false;
  /// Where it lies in a table of fixed width.
  std::size_t offset = 0;
  std::size_t width = 0;
};

/// Fills in a column from its name, or says that the name is unknown.
using Schema = bool (*)(Column& column);

struct Layout {
  std::vector<Column> columns;
  /// Empty where blanks of any length divide the fields.
  std::string delimiter;
  /// Fields may be in quotes, as in CSV.
  bool quotes = false;
  bool fixed_width = false;

  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
};

/// If the line is a header.
[[nodiscard]] std::optional<Layout> layout_of_header(std::string_view line, Schema schema);

/// For names joined by commas, with the delimiter that suits the sample of lines best.
[[nodiscard]] Layout layout_of_format(std::string_view format, Schema schema, const Fields& sample);

/// Takes the columns' places from the line of dashes under a header, if it has a run for each.
void take_widths(Layout& layout, std::string_view rule, Schema schema, std::string_view header);

void split_plain(std::string_view line, std::string_view delimiter, Fields& fields);

/// False if a value lies across the border of two columns.
[[nodiscard]] bool split_fixed(std::string_view line, const Layout& layout, Fields& fields);

enum class Quoting : std::uint8_t { closed, open, malformed };

[[nodiscard]] Quoting split_quoted(std::string_view line, char delimiter,
                                   std::vector<std::string>& values);

}  // namespace sjp::table
