// The rows of a table that sacct or sacctmgr printed, however it was saved.
#pragma once

#include <deque>

#include "io/text/text_input.hpp"
#include "io/traces/table/realign.hpp"

namespace sjp::table {

/// Valid until the next row is read.
struct Row {
  /// Where it begins.
  std::int64_t line = 0;
  /// One for each column, not trimmed, unless there is a fault.
  Fields fields;
  /// Why the row cannot be used, or empty.
  std::string_view fault;
  /// What had to be done to use it, or empty.
  std::string_view repair;
  /// A header has come since the last row.
  bool new_layout = false;
};

/// Titles, comments, rules, blank lines and headers are not rows.
class RowReader {
 public:
  /// `format` names the columns, if the table has no header.
  RowReader(TextInput input, Schema schema, std::string_view format = {});

  /// False if there is neither a header nor a format. There are then no rows.
  [[nodiscard]] bool has_layout() const { return !layout_.columns.empty(); }
  [[nodiscard]] bool is_blank() const { return blank_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const std::string& name() const { return input_.name(); }
  /// The last row read is the last line, and that line has no end.
  [[nodiscard]] bool is_unfinished() const { return ahead_.empty() && !input_.line_ended(); }

  /// Null at the end.
  [[nodiscard]] const Row* next();

  /// Shows lines still to come until `is_enough` says so, or 64 MB have been shown.
  void look_ahead(const std::function<bool(std::string_view line)>& is_enough);

 private:
  struct Line {
    std::int64_t number = 0;
    std::string text;
  };

  void find_first_layout(std::string_view format);
  bool take_line();
  /// A line that is still to be taken, or null past the end.
  const Line* peek(std::size_t index);
  [[nodiscard]] bool is_header(std::string_view line) const;
  bool take_header();
  void divide();
  bool divide_quoted();
  Alignment align_alone();
  Alignment join_lines(Alignment alone, bool begins_loosely);
  bool may_join(std::size_t next);
  /// Whether the joined row reads otherwise if its first lines are left to the row before.
  [[nodiscard]] bool may_begin_later(const std::vector<std::string>& reading);
  void pad_short_row();

  TextInput input_;
  Schema schema_;
  Layout layout_;
  bool from_format_ = false;
  /// A column may hold newlines.
  bool has_text_ = false;
  bool blank_ = true;
  std::string header_;

  std::deque<Line> ahead_;
  std::string_view line_;
  /// Holds `line_` once the input has moved on.
  std::string held_;
  std::string joined_;
  std::vector<std::string> unquoted_;
  Fields pieces_;
  Row row_;
  bool new_layout_ = true;
  /// Lines up to this one may be parts of a row that could not be read.
  std::int64_t doubted_line_ = 0;
  /// Up to the next whole row, lines may be the end of the last row's text.
  bool is_loose_ = false;
};

}  // namespace sjp::table
