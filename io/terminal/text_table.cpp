#include "io/terminal/text_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <iostream>

#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(
      text, [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U; }));
}

std::string heading_of(const Column& column) {
  if (!column.heading.empty()) return column.heading;
  std::string heading = column.key;
  for (char& letter : heading) {
    letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  }
  return heading;
}

std::string without_pipes(std::string text) {
  for (std::size_t at = 0; (at = text.find('|', at)) != std::string::npos;) {
    text.replace(at, 1, "\\x7c");
  }
  return text;
}

}  // namespace

Cell::Cell(std::string_view text)
    : shown_(text.empty() ? "-" : printable(text)), field_(without_pipes(printable(text))) {}

Cell::Cell(double number) {
  if (!std::isfinite(number)) return;
  shown_ = fmt::format("{:.2f}", number);
  field_ = shortest(number);
  is_number_ = true;
}

Cell Cell::shown_as(std::string_view text) const {
  Cell cell = *this;
  cell.shown_ = printable(text);
  return cell;
}

Cell Cell::in_style(Style style) const {
  Cell cell = *this;
  cell.style_ = style;
  return cell;
}

void TextTable::add_row(std::vector<Cell> cells) {
  cells.resize(columns_.size());
  rows_.push_back(std::move(cells));
}

void TextTable::print_parsable(std::ostream& out) const {
  std::vector<std::string> fields(columns_.size());
  std::ranges::transform(columns_, fields.begin(), &Column::key);
  out << join(fields, "|") << '\n';
  for (const std::vector<Cell>& row : rows_) {
    std::ranges::transform(row, fields.begin(), &Cell::field_);
    out << join(fields, "|") << '\n';
  }
}

void TextTable::print_aligned(std::ostream& out) const {
  std::vector<Cell> headings;
  std::vector<std::size_t> widths;
  std::vector<bool> to_right;
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    headings.push_back(Cell(heading_of(columns_[at])).in_style(Style::bold));
    widths.push_back(width_of(headings.back().shown_));
    to_right.push_back(false);
    for (const std::vector<Cell>& row : rows_) {
      widths[at] = std::max(widths[at], width_of(row[at].shown_));
      if (row[at].is_number_) to_right[at] = true;
    }
  }
  const auto print_row = [&](const std::vector<Cell>& row) {
    std::string line;
    for (std::size_t at = 0; at < row.size(); ++at) {
      const std::string padding(widths[at] - width_of(row[at].shown_), ' ');
      const std::string text =
          styled(row[at].shown_, &out == &std::cout ? row[at].style_ : Style::plain);
      line += (to_right[at] ? padding + text : text + padding) + "  ";
    }
    out << line.erase(line.find_last_not_of(' ') + 1) << '\n';
  };
  print_row(headings);
  std::ranges::for_each(rows_, print_row);
}

}  // namespace sjp
