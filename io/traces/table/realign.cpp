#include "io/traces/table/realign.hpp"

#include <algorithm>

#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp::table {
namespace {

/// The work grows with the square of the surplus.
constexpr std::size_t max_surplus = 200;
constexpr std::size_t max_tres_bytes = 1024;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_no_value(std::string_view value) {
  static const std::vector<std::string> words = {"unknown", "none", "invalid", "unlimited",
                                                 "partition_limit"};
  return value.size() < 16 && contains(words, lower_case(value));
}

/// `name=amount` pairs, with no name twice: that is where the next list begins.
bool is_tres(std::string_view value) {
  if (value.size() > max_tres_bytes || value.ends_with(',')) return false;
  Fields names;
  split_plain(value, ",", names);
  for (auto name = names.begin(); name != names.end(); ++name) {
    if (name->find('=') == npos) return false;
    *name = name->substr(0, name->find('='));
    if (std::find(names.begin(), name, *name) != name) return false;
  }
  return true;
}

enum class Outcome : std::uint8_t { certain, constraint_unsure, ambiguous, impossible };

/// The ways to deal out one row's pieces. Column `c` at shift `s` begins at piece `c + s`.
class Dealer {
 public:
  Dealer(const Layout& layout, const Fields& pieces, bool tidy)
      : layout_(layout),
        pieces_(pieces),
        tidy_(tidy),
        shifts_(pieces.size() - layout.columns.size() + 1),
        next_stamp_(pieces.size() + 1, pieces.size()) {
    for (std::size_t at = pieces.size(); at-- > 0;)
      next_stamp_[at] = is_stamp(pieces[at]) ? at : next_stamp_[at + 1];
  }

  Outcome deal(bool open_ended, Fields& fields) const {
    const std::vector<std::vector<bool>> can_finish = find_finishes(open_ended);
    if (!can_finish[0][0]) return Outcome::impossible;
    Outcome outcome = Outcome::certain;
    fields.assign(layout_.columns.size(), {});
    std::vector<bool> reached(shifts_);
    reached[0] = true;
    for (std::size_t column = 0; column < fields.size(); ++column) {
      std::vector<bool> next(shifts_);
      bool dealt = false;
      for (std::size_t from = 0; from < shifts_; ++from) {
        for (std::size_t to = from; reached[from] && to <= last_shift(column, from); ++to) {
          if (!can_finish[column + 1][to] || !fits(column, from, to)) continue;
          const std::string_view found = value(column, from, to);
          if (dealt && layout_.columns[column].used && found != fields[column]) {
            if (layout_.columns[column].shape != Shape::constraint) return Outcome::ambiguous;
            outcome = Outcome::constraint_unsure;
          }
          fields[column] = found;
          next[to] = dealt = true;
        }
      }
      reached = std::move(next);
    }
    return outcome;
  }

 private:
  /// By column and shift: whether the rest of the row can be dealt out from there.
  [[nodiscard]] std::vector<std::vector<bool>> find_finishes(bool open_ended) const {
    const std::size_t columns = layout_.columns.size();
    std::vector can_finish(columns + 1, std::vector<bool>(shifts_));
    bool rest_is_empty = true;
    for (std::size_t shift = shifts_; shift-- > 0;) {
      can_finish[columns][shift] = open_ended || rest_is_empty;
      rest_is_empty = rest_is_empty && trim(pieces_[columns + shift - 1]).empty();
    }
    for (std::size_t column = columns; column-- > 0;) {
      for (std::size_t from = 0; from < shifts_; ++from) {
        bool can = false;
        for (std::size_t to = from; !can && to <= last_shift(column, from); ++to) {
          can = can_finish[column + 1][to] && fits(column, from, to);
        }
        can_finish[column][from] = can;
      }
    }
    return can_finish;
  }

  [[nodiscard]] std::size_t last_shift(std::size_t column, std::size_t from) const {
    const Shape shape = layout_.columns[column].shape;
    const std::string& delimiter = layout_.delimiter;
    const bool stretches = shape == Shape::text ||
                           (shape == Shape::constraint && (delimiter == "|" || delimiter == ",")) ||
                           (delimiter == "," && (shape == Shape::list || shape == Shape::tres ||
                                                 shape == Shape::job_id)) ||
                           (trim(delimiter).empty() && shape == Shape::state);
    const bool may_begin = !pieces_[column + from].empty() || (shape == Shape::text && !tidy_);
    const std::size_t stamp = next_stamp_[column + from];
    if (!stretches || !may_begin || stamp == column + from) return from;
    return std::min(shifts_ - 1, stamp - column - 1);
  }

  [[nodiscard]] std::string_view value(std::size_t column, std::size_t from, std::size_t to) const {
    return {pieces_[column + from].begin(), pieces_[column + to].end()};
  }

  [[nodiscard]] bool fits(std::size_t column, std::size_t from, std::size_t to) const {
    const Shape shape = layout_.columns[column].shape;
    if (shape == Shape::text) return true;
    const std::string_view found = value(column, from, to);
    if (to > from && (pieces_[column + to].empty() || found.size() > 64 * max_tres_bytes))
      return false;
    if (to > from && shape == Shape::job_id && !found.ends_with(']')) return false;
    return has_shape(shape, trim(found));
  }

  const Layout& layout_;
  const Fields& pieces_;
  /// No value begins with the delimiter.
  bool tidy_;
  std::size_t shifts_;
  /// For each piece, the first stamp at or after it.
  std::vector<std::size_t> next_stamp_;
};

}  // namespace

bool is_stamp(std::string_view piece) {
  return parse_stamp(trim(piece.substr(0, piece.find('\n')))) ||
         parse_stamp(trim(piece.substr(piece.rfind('\n') + 1)));
}

bool has_shape(Shape shape, std::string_view value) {
  if (shape == Shape::text) return true;
  if (value.empty()) return shape != Shape::job_id && shape != Shape::state;
  if (value.find('\n') != npos) return false;
  switch (shape) {
    case Shape::padding:
      return false;
    case Shape::tres:
      return is_tres(value);
    case Shape::number:
      return (is_digit(value[0]) && value.find_first_of(" T") >= value.size() - 1) ||
             is_no_value(value);
    case Shape::stamp:
      return parse_stamp(value) || is_no_value(value);
    case Shape::duration:
      return (value.find(':') != npos && parse_slurm_duration(value)) || is_no_value(value);
    case Shape::job_id:
      return is_digit(value[0]) && value.find_first_of(" T") == npos;
    case Shape::state:
      return !is_digit(value[0]) &&
             (value.find(' ') == npos ||
              (value.find(" by ") != npos && std::ranges::count(value, ' ') == 2));
    case Shape::list:
      return value.find('=') == npos &&
             std::ranges::count(value, '[') == std::ranges::count(value, ']');
    case Shape::word:
      return value.find('=') == npos;
    default:
      return true;
  }
}

Alignment realign(const Layout& layout, const Fields& pieces, bool open_ended, Fields& fields) {
  const std::size_t columns = layout.columns.size();
  if (pieces.size() < columns || pieces.size() > columns + max_surplus)
    return Alignment::impossible;
  Outcome outcome = Dealer(layout, pieces, false).deal(open_ended, fields);
  if (outcome == Outcome::impossible) return Alignment::impossible;
  // sacct puts Comment just before Constraints. In `|a|b`, an empty comment and the features `a|b`
  // are far likelier than a comment that begins with the delimiter.
  if (outcome == Outcome::constraint_unsure)
    outcome = Dealer(layout, pieces, true).deal(open_ended, fields);
  return outcome == Outcome::certain ? Alignment::certain : Alignment::ambiguous;
}

}  // namespace sjp::table
