#include "model/slurm/admin_comment.hpp"

#include <algorithm>
#include <array>

#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr std::string_view mark_prefix = "sjp:";
constexpr std::string_view hex = "0123456789ABCDEF";

void append_escaped(std::string& text, std::string_view value, std::string_view signs = "%;=:") {
  for (const char letter : value) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < 0x20 || byte == 0x7f || signs.find(letter) != value.npos) {
      text += {'%', hex[byte >> 4U], hex[byte & 0xfU]};
    } else {
      text += letter;
    }
  }
}

std::string unescaped(std::string_view value) {
  std::string text;
  while (!value.empty()) {
    const bool escape = value.size() >= 3 && value[0] == '%' && hex.find(value[1]) != hex.npos &&
                        hex.find(value[2]) != hex.npos;
    text += escape ? static_cast<char>(hex.find(value[1]) * 16 + hex.find(value[2])) : value[0];
    value.remove_prefix(escape ? 3 : 1);
  }
  return text;
}

bool is_key(std::string_view key) {
  return !key.empty() && std::ranges::all_of(key, [](char letter) {
    return (letter >= 'a' && letter <= 'z') || letter == '_';
  });
}

/// Calls `visit(key, field, word)` in the order of writing. The word is a flag's value, or the unit
/// that follows a number.
template <class AnyMark, class Visit>
void for_each_field(AnyMark& mark, Visit visit) {
  visit("skipped", mark.skipped, "");
  visit("pin", mark.pin, "");
  visit("placed", mark.placed, "");
  visit("released", mark.released, "");
  visit("from", mark.from, "");
  visit("job", mark.job, "");
  visit("free", mark.free, "");
  visit("v", mark.table_version, "");
  visit("in", mark.in, "");
  visit("eta", mark.eta_s, "s");
  visit("gathered", mark.gathered, "yes");
  visit("time", mark.time_penalty, "");
  visit("busy", mark.busy, "");
  visit("room", mark.lacks_room, "no");
  visit("asked", mark.asked, "");
  visit("moved", mark.moved, "");
  visit("was", mark.was, "");
  visit("back", mark.is_back, "yes");
  visit("qos", mark.qos, "");
  visit("unlent", mark.unlent, "");
  visit("owed", mark.is_owed, "yes");
  visit("unflexed", mark.unflexed, "");
  visit("widened", mark.widened, "");
  visit("run", mark.restarts, "");
  visit("left", mark.left, "");
  visit("at", mark.changed_at, "");
  visit("says", mark.says, "");
}

template <class Value>
bool is_set(const Value& value) {
  if constexpr (requires { value.empty(); }) {
    return !value.empty();
  } else {
    return static_cast<bool>(value);
  }
}

using Number = std::optional<std::int64_t>;
using QosMove = std::optional<Mark::QosMove>;
constexpr std::array<std::string_view, 4> left_names = {"", "changed", "released", "undo"};

std::string_view written(const std::string& text, std::string_view) { return text; }
std::string written(const Names& names, std::string_view) { return join(names); }
std::string_view written(bool, std::string_view word) { return word; }
std::string_view written(Decline reason, std::string_view) { return to_string(reason); }
std::string_view written(Mark::Left left, std::string_view) {
  return left_names.at(static_cast<std::size_t>(left));
}
std::string written(const Number& number, std::string_view unit) {
  return std::to_string(*number).append(unit);
}
std::string written(const QosMove& move, std::string_view) {
  // Escaped once more, so that only one `>` divides them.
  std::string text;
  append_escaped(text, move->own, ">%");
  append_escaped(text += '>', move->twin, ">%");
  return text;
}

// Each leaves the field unset if the text is no value of it.
void read(std::string& field, std::string_view text, std::string_view) { field = text; }
void read(Names& field, std::string_view text, std::string_view) { field = split(text); }
void read(bool& field, std::string_view text, std::string_view word) { field = text == word; }
void read(Decline& field, std::string_view text, std::string_view) { field = parse_decline(text); }
void read(Mark::Left& field, std::string_view text, std::string_view) {
  const auto* const found = std::ranges::find(left_names, text);
  field = static_cast<Mark::Left>(found == left_names.end() ? 0 : found - left_names.begin());
}
void read(Number& field, std::string_view text, std::string_view unit) {
  field.reset();
  if (!text.ends_with(unit)) return;
  const Number number = parse_number<std::int64_t>(text.substr(0, text.size() - unit.size()));
  if (number >= 0 && number <= never) field = number;
}
void read(QosMove& field, std::string_view text, std::string_view) {
  const Names names = split(text, '>');
  field = names.size() == 2 ? QosMove({unescaped(names[0]), unescaped(names[1])}) : std::nullopt;
}

void set_field(Mark& mark, std::string_view key, std::string value) {
  std::erase_if(mark.others, [key](const Mark::Field& other) { return other.first == key; });
  bool understood = false;
  for_each_field(mark, [&](std::string_view name, auto& field, std::string_view word) {
    if (name != key) return;
    read(field, value, word);
    understood = is_set(field);
  });
  if (!understood) mark.others.emplace_back(key, std::move(value));
}

/// Calls `write(key, value)`. A field that was not understood gives way to a value of ours.
template <class Write>
void write_fields(const Mark& mark, Write write) {
  std::vector<Mark::Field> others = mark.others;
  for_each_field(mark, [&](std::string_view key, const auto& field, std::string_view word) {
    if (!is_set(field)) return;
    write(key, written(field, word));
    std::erase_if(others, [key](const Mark::Field& other) { return other.first == key; });
  });
  for (const auto& [key, value] : others) write(key, value);
}

/// Empty unless all of the text is fields.
Mark parse_fields(std::string_view text) {
  Mark mark;
  for (const std::string_view field : split(text, ';')) {
    const std::size_t equals = field.find('=');
    const std::string_view key = field.substr(0, equals);
    if (equals == std::string_view::npos || !is_key(key)) return {};
    if (key != "expect") set_field(mark, key, unescaped(field.substr(equals + 1)));
  }
  return mark;
}

}  // namespace

bool Mark::operator==(const Mark& other) const = default;

bool Mark::empty() const {
  // Loops over the whole queue ask, and nearly every mark has one of these.
  if (state() != State::unseen) return false;
  bool any = !others.empty();
  for_each_field(*this, [&any](auto, const auto& field, auto) { any = any || is_set(field); });
  return !any;
}

Mark::State Mark::state() const {
  if (skipped != Decline::none) return State::skipped;
  if (!pin.empty()) return State::pinned;
  if (!placed.empty()) return State::placed;
  return from.empty() ? State::unseen : State::released;
}

const Names& Mark::given() const {
  for (const Names* names : {&widened, &in, &placed}) {
    if (!names->empty()) return *names;
  }
  return from;
}

std::vector<Mark::Field> Mark::fields() const {
  std::vector<Field> all;
  write_fields(*this, [&all](std::string_view key, std::string_view value) {
    all.emplace_back(key, value);
  });
  return all;
}

Comment parse_comment(std::string_view admin_comment) {
  // Values never hold a colon, so a mark can only begin at the last prefix.
  const std::size_t start = admin_comment.rfind(mark_prefix);
  if (start != std::string_view::npos && (start == 0 || admin_comment[start - 1] == ' ')) {
    Mark mark = parse_fields(admin_comment.substr(start + mark_prefix.size()));
    if (!mark.empty()) {
      return {.site_text = std::string(admin_comment.substr(0, start == 0 ? 0 : start - 1)),
              .mark = std::move(mark)};
    }
  }
  return {.site_text = std::string(admin_comment), .mark = {}};
}

std::string to_string(const Mark& mark) {
  std::string text;
  write_fields(mark, [&text](std::string_view key, std::string_view value) {
    if (!text.empty()) text += ';';
    text.append(key) += '=';
    append_escaped(text, value);
  });
  return text;
}

std::string to_string(const Comment& comment) {
  std::string text = comment.site_text;
  if (comment.mark.empty()) return text;
  if (!text.empty()) text += ' ';
  return text.append(mark_prefix) + to_string(comment.mark);
}

}  // namespace sjp
