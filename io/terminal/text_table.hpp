// A table that prints aligned for people, or as `--parsable2` or JSON for scripts.
#pragma once

#include <iosfwd>

#include "io/terminal/json_writer.hpp"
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
  /// No value: `-`, an empty field, or null.
  Cell() = default;
  Cell(std::string_view text);
  Cell(const std::string& text) : Cell(std::string_view(text)) {}
  Cell(const char* text) : Cell(std::string_view(text)) {}
  /// Joined by commas, or a JSON array.
  Cell(const std::vector<std::string>& names);
  Cell(bool truth);
  Cell(double number);
  Cell(std::integral auto number) { set_number(std::to_string(number)); }

  /// As in `Cell(wait_s).shown_as(duration_text(wait_s))`.
  [[nodiscard]] Cell shown_as(std::string_view text) const;
  [[nodiscard]] Cell in_style(Style style) const;

 private:
  friend class TextTable;

  void set_number(const std::string& digits);

  std::string shown_ = "-";
  std::string field_;
  std::string json_ = "null";
  Style style_ = Style::plain;
  bool is_number_ = false;
};

class TextTable {
 public:
  explicit TextTable(std::vector<Column> columns) : columns_(std::move(columns)) {}

  /// Cells left out at the end have no value.
  void add_row(std::vector<Cell> cells);
  [[nodiscard]] bool empty() const { return rows_.empty(); }

  /// Aligned, columns of numbers stand to the right, and styles show if `out` is `std::cout`.
  /// In `parsable2`, a `|` within a value is written `\x7c`.
  void print(std::ostream& out, OutputFormat format = OutputFormat::aligned) const;

  /// An array with an object for each row, as part of a larger document.
  void write(JsonWriter& json) const;

 private:
  void print_aligned(std::ostream& out) const;
  void print_parsable(std::ostream& out) const;

  std::vector<Column> columns_;
  std::vector<std::vector<Cell>> rows_;
};

}  // namespace sjp
