#include "io/traces/table/row_reader.hpp"

#include <algorithm>
#include <utility>

#include "io/traces/table/realign.hpp"
#include "model/text.hpp"

namespace sjp::table {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t max_title_lines = 200;
constexpr std::size_t max_lines_in_row = 1000;
constexpr std::size_t max_lines_in_quotes = 100;
constexpr std::size_t max_row_bytes = InputLimits{}.line_bytes;

constexpr std::string_view too_few = "it has too few fields";
constexpr std::string_view misplaced = "its fields do not fit the columns";
constexpr std::string_view rejoined = "a value holds the delimiter or a newline";

bool has_digit(std::string_view line) {
  return std::ranges::any_of(line, [](char letter) { return letter >= '0' && letter <= '9'; });
}

/// Blank, a rule, or a spreadsheet's empty row.
bool is_filler(std::string_view line) {
  return line.find_first_not_of(" \t-+=:|,;`\"\x1a") == npos;
}

bool is_empty(std::string_view field) { return trim(field).empty(); }

}  // namespace

RowReader::RowReader(TextInput input, Schema schema, std::string_view format)
    : input_(std::move(input)), schema_(schema) {
  find_first_layout(format);
}

void RowReader::find_first_layout(std::string_view format) {
  Fields sample;
  for (std::size_t index = 0; index < max_title_lines && peek(index) != nullptr; ++index) {
    const std::string& text = peek(index)->text;
    if (is_filler(text)) continue;
    blank_ = false;
    if (auto layout = layout_of_header(text, schema_)) {
      layout_ = std::move(*layout);
      header_ = text;
      // What stands above the header is a title, unless sorting has put rows there.
      const auto header = ahead_.begin() + static_cast<std::ptrdiff_t>(index);
      const auto is_title = [this](const Line& line) {
        split_plain(line.text, layout_.delimiter, pieces_);
        std::erase_if(pieces_, is_empty);
        return layout_.delimiter.find_first_not_of(' ') == npos ||
               line.text.find("sacct") != npos || 2 * pieces_.size() <= layout_.columns.size();
      };
      ahead_.erase(std::remove_if(ahead_.begin(), header, is_title), header);
      return;
    }
    sample.emplace_back(text);
  }
  layout_ = layout_of_format(format, schema_, sample);
  from_format_ = true;
}

const RowReader::Line* RowReader::peek(std::size_t index) {
  if (index >= ahead_.size() && line_.data() != held_.data()) line_ = held_ = std::string(line_);
  while (index >= ahead_.size()) {
    const auto line = input_.next_line();
    if (!line) return nullptr;
    ahead_.push_back({input_.line_number(), std::string(*line)});
  }
  return &ahead_[index];
}

void RowReader::look_ahead(const std::function<bool(std::string_view)>& is_enough) {
  constexpr std::size_t max_bytes = 64 << 20;
  // Reading on may overwrite the text that the present row points into.
  const std::string_view before = line_;
  std::size_t bytes = 0;
  for (std::size_t index = 0; bytes < max_bytes && peek(index) != nullptr; ++index) {
    if (is_enough(ahead_[index].text)) break;
    bytes += sizeof(Line) + ahead_[index].text.size();
  }
  const std::less_equal<const char*> not_after;
  for (std::string_view& field : row_.fields) {
    if (not_after(before.begin(), field.begin()) && not_after(field.end(), before.end())) {
      field = line_.substr(static_cast<std::size_t>(field.data() - before.data()), field.size());
    }
  }
}

bool RowReader::take_line() {
  if (!ahead_.empty()) {
    row_.line = ahead_.front().number;
    line_ = held_ = std::move(ahead_.front().text);
    ahead_.pop_front();
    return true;
  }
  const auto line = input_.next_line();
  line_ = line.value_or("");
  row_.line = input_.line_number();
  return line.has_value();
}

/// Files that were joined repeat the header, and not always the same one.
bool RowReader::take_header() {
  if (has_digit(line_) && line_ != header_) return false;
  auto layout = layout_of_header(line_, schema_);
  if (!layout) return false;
  layout_ = std::move(*layout);
  header_ = line_;
  if (const Line* const rule = peek(0);
      rule != nullptr && rule->text.find_first_not_of("- ") == npos) {
    take_widths(layout_, rule->text, schema_, header_);
  }
  from_format_ = false;
  new_layout_ = true;
  return true;
}

const Row* RowReader::next() {
  while (has_layout() && take_line()) {
    if (is_filler(line_) || take_header()) continue;
    row_.fault = row_.mend = {};
    divide();
    if (!row_.fault.empty() && line_.starts_with('#')) continue;
    row_.new_layout = std::exchange(new_layout_, false);
    return &row_;
  }
  return nullptr;
}

void RowReader::divide() {
  Fields& fields = row_.fields;
  const std::size_t columns = layout_.columns.size();
  if (layout_.fixed_width) {
    if (!split_fixed(line_, layout_, fields)) row_.fault = misplaced;
    return;
  }
  if (layout_.quotes && line_.find('"') != npos && divide_quoted()) return;
  split_plain(line_, layout_.delimiter, fields);
  if (fields.size() == columns) return;
  if (fields.size() < columns) {
    if (!join_lines()) pad_short_row();
    return;
  }
  // `sacct -p` leaves an empty field at the end. So does a row whose last value is empty and whose
  // name holds a delimiter: without a header to say which, only the values' shapes can.
  if (fields.size() == columns + 1 && fields.back().empty() &&
      header_.ends_with(layout_.delimiter)) {
    fields.pop_back();
    return;
  }
  pieces_.swap(fields);
  Alignment alignment = realign(layout_, pieces_, false, fields);
  if (alignment == Alignment::impossible && from_format_) {
    alignment = realign(layout_, pieces_, true, fields);
    row_.mend = "it has more fields than the format names";
  } else if (alignment == Alignment::certain && layout_.delimiter != "," &&
             fields.back().end() != pieces_[columns - 1].end()) {
    row_.mend = rejoined;
  }
  if (alignment == Alignment::impossible) row_.fault = misplaced;
  if (alignment == Alignment::ambiguous) {
    row_.fault = "a value holds the delimiter, and the row can be read in several ways";
  }
}

/// False if the quotes turn out to be part of the values.
bool RowReader::divide_quoted() {
  Fields& fields = row_.fields;
  joined_ = line_;
  std::size_t taken = 0;
  Quoting quoting = split_quoted(joined_, layout_.delimiter, unquoted_, fields);
  while (quoting == Quoting::open && taken < max_lines_in_quotes &&
         joined_.size() < max_row_bytes && peek(taken) != nullptr) {
    joined_.append("\n").append(ahead_[taken].text);
    if (ahead_[taken++].text.find('"') == npos) continue;
    quoting = split_quoted(joined_, layout_.delimiter, unquoted_, fields);
  }
  const std::size_t columns = layout_.columns.size();
  while (fields.size() > columns && is_empty(fields.back())) fields.pop_back();
  if (quoting != Quoting::closed || fields.size() > columns) return false;
  if (fields.size() < columns && taken > 0) return false;
  ahead_.erase(ahead_.begin(), ahead_.begin() + static_cast<std::ptrdiff_t>(taken));
  if (fields.size() < columns) pad_short_row();
  return true;
}

/// Takes further lines into a short row, if a newline in a user's text explains it.
bool RowReader::join_lines() {
  const std::size_t columns = layout_.columns.size();
  std::size_t count = row_.fields.size();
  const bool may_end_in_text = std::any_of(
      layout_.columns.begin(), layout_.columns.begin() + static_cast<std::ptrdiff_t>(count),
      [](const Column& column) { return column.shape == Shape::text; });
  if (count < 2 || !may_end_in_text || layout_.delimiter.empty()) return false;
  joined_ = line_;
  bool joined = false;
  std::size_t taken = 0;
  // Delimiters in the text can make the count look complete before the row is.
  while (!joined && count < 2 * columns && taken < max_lines_in_row &&
         joined_.size() < max_row_bytes && peek(taken) != nullptr) {
    split_plain(ahead_[taken].text, layout_.delimiter, pieces_);
    if (pieces_.size() >= columns) break;
    joined_.append("\n").append(ahead_[taken++].text);
    count += pieces_.size() - 1;
    if (count < columns || pieces_.size() == 1) continue;
    split_plain(joined_, layout_.delimiter, pieces_);
    joined = realign(layout_, pieces_, false, row_.fields) == Alignment::certain;
  }
  if (!joined) {
    split_plain(line_, layout_.delimiter, row_.fields);
    return false;
  }
  ahead_.erase(ahead_.begin(), ahead_.begin() + static_cast<std::ptrdiff_t>(taken));
  row_.mend = rejoined;
  return true;
}

/// Accepts a row that lacks only names at its end, if all that it has is in shape.
void RowReader::pad_short_row() {
  Fields& fields = row_.fields;
  for (std::size_t index = 0; index < layout_.columns.size(); ++index) {
    const Column& column = layout_.columns[index];
    const bool is_name = column.shape <= Shape::constraint;
    if (index < fields.size() ? !has_shape(column.shape, trim(fields[index]))
                              : column.used && !is_name) {
      row_.fault = too_few;
      return;
    }
  }
  fields.resize(layout_.columns.size());
  row_.mend = "its last fields are missing";
}

}  // namespace sjp::table
