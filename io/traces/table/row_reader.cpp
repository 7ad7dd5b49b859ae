#include "io/traces/table/row_reader.hpp"

#include <algorithm>
#include <utility>

#include "model/util/strings.hpp"

namespace sjp::table {
namespace {

constexpr std::size_t max_title_lines = 200;
constexpr std::size_t max_lines_in_row = 1000;
constexpr std::size_t max_lines_in_quotes = 100;
constexpr std::size_t max_row_bytes = 1 << 20;

constexpr std::string_view too_few = "it has too few fields";
constexpr std::string_view misplaced = "its fields do not fit the columns";
constexpr std::string_view rejoined = "a value holds the delimiter or a newline";

bool has_digit(std::string_view line) {
  return std::ranges::any_of(line, [](char letter) { return letter >= '0' && letter <= '9'; });
}

/// Blank, a rule, or a spreadsheet's empty row.
bool is_filler(std::string_view line) {
  return line.find_first_not_of(" \t-+=:|,;`\"\x1a") == npos &&
         std::ranges::count(line, '"') % 2 == 0;
}

bool is_empty(std::string_view field) { return trim(field).empty(); }

std::size_t count_fields(std::string_view line, std::string_view delimiter) {
  if (delimiter.size() == 1)
    return 1 + static_cast<std::size_t>(std::ranges::count(line, delimiter[0]));
  Fields fields;
  split_plain(line, delimiter, fields);
  return fields.size();
}

using Names = std::vector<std::string>;

Names used_values(const Layout& layout, const Fields& fields) {
  Names values;
  for (std::size_t index = 0; index < fields.size(); ++index) {
    if (layout.columns[index].used) values.emplace_back(fields[index]);
  }
  return values;
}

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
  if (!is_header(line_)) return false;
  layout_ = *layout_of_header(line_, schema_);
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
    row_.fault = row_.repair = {};
    if (new_layout_)
      has_text_ = !layout_.delimiter.empty() &&
                  std::ranges::count(layout_.columns, Shape::text, &Column::shape) > 0;
    divide();
    if (!row_.fault.empty() && line_.starts_with('#')) continue;
    row_.new_layout = std::exchange(new_layout_, false);
    return &row_;
  }
  return nullptr;
}

void RowReader::divide() {
  Fields& fields = row_.fields;
  if (layout_.fixed_width) {
    if (!split_fixed(line_, layout_, fields)) row_.fault = misplaced;
    return;
  }
  if (layout_.quotes && line_.find('"') != npos && divide_quoted()) return;
  // Before the line is divided, since looking ahead moves it.
  const bool may_go_on = has_text_ && peek(0) != nullptr;
  Alignment alignment = align_alone();
  const bool begins_loosely = std::exchange(is_loose_, false);
  if (may_go_on) alignment = join_lines(alignment, begins_loosely);
  if (alignment != Alignment::certain)
    is_loose_ = begins_loosely || alignment == Alignment::ambiguous;
  if (row_.line <= doubted_line_) alignment = Alignment::ambiguous;
  if (alignment == Alignment::ambiguous) {
    row_.fault =
        "a value holds the delimiter or a newline, and the row can be read in several ways";
  } else if (alignment == Alignment::impossible) {
    split_plain(line_, layout_.delimiter, fields);
    // Between blanks, any field may be the one that is missing.
    if (fields.size() < layout_.columns.size() && !layout_.delimiter.empty())
      return pad_short_row();
    row_.fault = misplaced;
  }
}

Alignment RowReader::align_alone() {
  Fields& fields = row_.fields;
  const std::size_t columns = layout_.columns.size();
  split_plain(line_, layout_.delimiter, fields);
  const bool is_padded = layout_.columns.back().shape == Shape::padding;
  if (fields.size() == columns && (!is_padded || is_empty(fields.back())))
    return Alignment::certain;
  pieces_.swap(fields);
  const Alignment alignment = realign(layout_, pieces_, false, fields);
  if (alignment == Alignment::impossible && from_format_ && pieces_.size() > columns) {
    row_.repair = "it has more fields than the format names";
    return realign(layout_, pieces_, true, fields);
  }
  // Lists hold commas as a matter of course, and constraints hold bars.
  if (alignment != Alignment::certain || layout_.delimiter == "," ||
      fields.back().end() == pieces_[columns - 1].end())
    return alignment;
  for (std::size_t at = 0; at < columns; ++at) {
    if (layout_.columns[at].shape != Shape::constraint &&
        fields[at].find(layout_.delimiter) != npos)
      row_.repair = rejoined;
  }
  return alignment;
}

/// False if the quotes turn out to be part of the values.
bool RowReader::divide_quoted() {
  Fields& fields = row_.fields;
  joined_ = line_;
  std::size_t taken = 0;
  Quoting quoting = split_quoted(joined_, layout_.delimiter[0], unquoted_);
  while (quoting == Quoting::open && taken < max_lines_in_quotes &&
         joined_.size() < max_row_bytes && peek(taken) != nullptr) {
    joined_.append("\n").append(ahead_[taken].text);
    if (ahead_[taken++].text.find('"') == npos) continue;
    quoting = split_quoted(joined_, layout_.delimiter[0], unquoted_);
  }
  fields.assign(unquoted_.begin(), unquoted_.end());
  const std::size_t columns = layout_.columns.size();
  while (fields.size() > columns && is_empty(fields.back())) fields.pop_back();
  if (quoting != Quoting::closed || fields.size() > columns) return false;
  if (fields.size() < columns && taken > 0) return false;
  ahead_.erase(ahead_.begin(), ahead_.begin() + static_cast<std::ptrdiff_t>(taken));
  if (fields.size() < columns) pad_short_row();
  return true;
}

/// Weighs each reading in which a newline in a user's text carries the row into further lines. Even
/// a line that looks complete may go on, if its text also holds delimiters.
Alignment RowReader::join_lines(Alignment alone, bool begins_loosely) {
  const std::size_t columns = layout_.columns.size();
  std::size_t count = count_fields(line_, layout_.delimiter);
  const bool both_full =
      count >= columns && count_fields(ahead_[0].text, layout_.delimiter) >= columns;
  if (count < 2 || both_full || alone == Alignment::ambiguous) return alone;
  std::optional<Names> reading;
  if (alone == Alignment::certain) reading = used_values(layout_, row_.fields);
  std::size_t taken = 0;
  std::size_t taken_bytes = 0;
  Fields fields;
  split_plain(line_, layout_.delimiter, pieces_);
  // A second line with stamps that does not fit is another row, and ends the search.
  int stamped_lines = std::ranges::any_of(pieces_, is_stamp) ? 1 : 0;
  joined_ = line_;
  for (std::size_t next = 0; count < 3 * columns && may_join(next); ++next) {
    const std::string& text = ahead_[next].text;
    split_plain(text, layout_.delimiter, pieces_);
    const bool is_own_row = realign(layout_, pieces_, false, fields) != Alignment::impossible;
    if (is_own_row && reading) break;
    const bool has_delimiters = pieces_.size() > 1;
    stamped_lines += std::ranges::any_of(pieces_, is_stamp) ? 1 : 0;
    joined_.append("\n").append(text);
    count += pieces_.size() - 1;
    if (count < columns || (!has_delimiters && (is_filler(text) || text.starts_with('#'))))
      continue;
    split_plain(joined_, layout_.delimiter, pieces_);
    const Alignment alignment = realign(layout_, pieces_, false, fields);
    if (alignment == Alignment::impossible && stamped_lines > 1) break;
    if (alignment == Alignment::impossible) continue;

    if (is_own_row || alignment == Alignment::ambiguous ||
        (reading && *reading != used_values(layout_, fields))) {
      doubted_line_ = ahead_[next].number;
      return Alignment::ambiguous;
    }
    // It would change nothing here, and may be the start of another row.
    if (reading && has_delimiters) {
      is_loose_ = true;
      break;
    }
    reading = used_values(layout_, fields);
    taken = next + 1;
    taken_bytes = joined_.size();
  }
  if (taken == 0) return alone;
  ahead_.erase(ahead_.begin(), ahead_.begin() + static_cast<std::ptrdiff_t>(taken));
  row_.repair = rejoined;
  joined_.resize(taken_bytes);
  if (begins_loosely && may_begin_later(*reading)) return Alignment::ambiguous;
  split_plain(joined_, layout_.delimiter, pieces_);
  return realign(layout_, pieces_, false, row_.fields);
}

bool RowReader::may_begin_later(const Names& reading) {
  Fields fields;
  for (std::size_t end = joined_.find('\n'); end != npos; end = joined_.find('\n', end + 1)) {
    split_plain(std::string_view(joined_).substr(end + 1), layout_.delimiter, pieces_);
    const Alignment alignment = realign(layout_, pieces_, false, fields);
    if (alignment == Alignment::ambiguous ||
        (alignment == Alignment::certain && used_values(layout_, fields) != reading))
      return true;
  }
  return false;
}

bool RowReader::may_join(std::size_t next) {
  return next < max_lines_in_row && joined_.size() < max_row_bytes && peek(next) != nullptr &&
         !is_header(ahead_[next].text);
}

bool RowReader::is_header(std::string_view line) const {
  return (!has_digit(line) || line == header_) && layout_of_header(line, schema_);
}

/// Accepts a row that lacks only names at its end, if all that it has is in shape.
void RowReader::pad_short_row() {
  Fields& fields = row_.fields;
  for (std::size_t index = 0; index < layout_.columns.size(); ++index) {
    const Column& column = layout_.columns[index];
    const bool is_name = column.shape <= Shape::padding;
    if (index < fields.size() ? !has_shape(column.shape, trim(fields[index]))
                              : column.used && !is_name) {
      row_.fault = too_few;
      return;
    }
  }
  if (layout_.columns[fields.size()].shape != Shape::padding)
    row_.repair = "its last fields are missing";
  fields.resize(layout_.columns.size());
}

}  // namespace sjp::table
