#include "model/slurm/admin_comment.hpp"

#include <algorithm>

#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr std::string_view prefix = "sjp:";
constexpr std::string_view hex = "0123456789ABCDEF";

void append_escaped(std::string& text, std::string_view value) {
  for (const char letter : value) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < 0x20 || byte == 0x7f || std::string_view("%;=:").find(letter) != value.npos) {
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

/// Empty unless all of the text is fields.
Mark parse_fields(std::string_view text) {
  Mark mark;
  for (const std::string_view field : split(text, ';')) {
    const std::size_t equals = field.find('=');
    const std::string_view key = field.substr(0, equals);
    if (equals == std::string_view::npos || !is_key(key)) return {};
    if (key != "expect") mark.set(key, unescaped(field.substr(equals + 1)));
  }
  return mark;
}

}  // namespace

bool Mark::has(std::string_view key) const {
  return std::ranges::find(fields_, key, &Field::first) != fields_.end();
}

std::string_view Mark::text(std::string_view key) const {
  const auto field = std::ranges::find(fields_, key, &Field::first);
  return field == fields_.end() ? std::string_view() : field->second;
}

Names Mark::list(std::string_view key) const { return split(text(key)); }

std::optional<std::int64_t> Mark::number(std::string_view key) const {
  const auto value = parse_number<std::int64_t>(text(key));
  return value && *value >= 0 && *value <= never ? value : std::nullopt;
}

Mark& Mark::set(std::string_view key, std::string value) {
  const auto field = std::ranges::find(fields_, key, &Field::first);
  if (field == fields_.end()) {
    fields_.emplace_back(key, std::move(value));
  } else {
    field->second = std::move(value);
  }
  return *this;
}

Mark& Mark::rename(std::string_view key, std::string_view new_key) {
  if (!has(key)) return *this;
  erase(new_key);
  std::ranges::find(fields_, key, &Field::first)->first = new_key;
  return *this;
}

Mark& Mark::erase(std::string_view key) {
  std::erase_if(fields_, [key](const Field& field) { return field.first == key; });
  return *this;
}

Comment parse_comment(std::string_view admin_comment) {
  // Values never hold a colon, so a mark can only begin at the last prefix.
  const std::size_t start = admin_comment.rfind(prefix);
  if (start != std::string_view::npos && (start == 0 || admin_comment[start - 1] == ' ')) {
    Mark mark = parse_fields(admin_comment.substr(start + prefix.size()));
    if (!mark.empty()) {
      return {.site_text = std::string(admin_comment.substr(0, start == 0 ? 0 : start - 1)),
              .mark = std::move(mark)};
    }
  }
  return {.site_text = std::string(admin_comment), .mark = {}};
}

std::string to_string(const Comment& comment) {
  std::string text = comment.site_text;
  if (comment.mark.empty()) return text;
  if (!text.empty()) text += ' ';
  text += prefix;
  for (const auto& [key, value] : comment.mark.fields()) {
    text.append(key).append("=");
    append_escaped(text, value);
    text += ';';
  }
  text.pop_back();
  return text;
}

}  // namespace sjp
