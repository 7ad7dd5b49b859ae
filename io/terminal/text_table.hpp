// A table that prints aligned for people, or as `--parsable2` for scripts.
#pragma once

#include <concepts>
#include <iosfwd>
#include <vector>

#include "io/terminal/style.hpp"

namespace sjp {

enum class OutputFormat : std::uint8_t { aligned, parsable2, json };

struct Column {
  /// For scripts, such as `mean_wait_s`.
  std::string key;
  /// For people; by default the key in capitals.
  std::string heading;
};

/// A value for scripts, and how people see it. Any text is safe to pass.
class Cell {
 public:
  /// No value: `-`, or an empty field.
  Cell() = default;
  Cell(std::string_view text);
  Cell(const std::string& text) : Cell(std::string_view(text)) {}
  Cell(const char* text) : Cell(std::string_view(text)) {}
  Cell(bool truth) : Cell(truth ? "yes" : "no") {}
  Cell(double number);
  Cell(std::integral auto number)
      : shown_(std::to_string(number)), field_(shown_), is_number_(true) {}

  /// As in `Cell(wait_s).shown_as(duration_text(wait_s))`.
  [[nodiscard]] Cell shown_as(std::string_view text) const;
  [[nodiscard]] Cell in_style(Style style) const;

 private:
  friend class TextTable;

  std::string shown_ = "-";
  std::string field_;
  Style style_ = Style::plain;
  bool is_number_ = false;
};

class TextTable {
 public:
  explicit TextTable(std::vector<Column> columns) : columns_(std::move(columns)) {}

  /// Cells left out at the end have no value.
  void add_row(std::vector<Cell> cells);
  [[nodiscard]] bool empty() const { return rows_.empty(); }

  /// Columns of numbers stand to the right, and styles show if `out` is `std::cout`.
  void print_aligned(std::ostream& out) const;
  /// A `|` within a value is written `\x7c`.
  void print_parsable(std::ostream& out) const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<Cell>> rows_;
};

}  // namespace sjp
