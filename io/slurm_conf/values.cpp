#include "io/slurm_conf/values.hpp"

#include <algorithm>

#include "model/slurm/tres_parse.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp::slurm_conf {
namespace {

constexpr std::string_view blanks = " \t\r\f\v";

std::string_view leading_key(std::string_view text) {
  const auto in_key = [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_' || letter == '.';
  };
  return {text.begin(), std::ranges::find_if_not(text, in_key)};
}

/// Takes a word off the front. Blanks inside a template's `{{ }}` do not end it.
std::string_view take_word(std::string_view& text) {
  std::size_t end = 0;
  while (end < text.size() && blanks.find(text[end]) == npos) {
    end =
        text.substr(end).starts_with("{{") ? std::min(text.find("}}", end), text.size()) : end + 1;
  }
  const std::string_view word = text.substr(0, end);
  text.remove_prefix(end);
  return word;
}

std::string_view take_value(std::string_view& text, bool many_keys) {
  const bool after_blank = text.find_first_of(blanks) == 0;
  text = trim(text);
  // Among many keys, `A= B=1` leaves A empty.
  if (after_blank && many_keys && text.substr(leading_key(text).size()).starts_with('=')) return {};
  const std::size_t close = text.starts_with('"') ? text.find('"', 1) : npos;
  if (close == npos) return take_word(text);
  const std::string_view inside = text.substr(1, close - 1);
  text.remove_prefix(close + 1);
  return inside;
}

/// As C reads it, which is how Slurm does: `0x10` is 16 and `010` is 8.
std::optional<std::uint64_t> parse_c_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  const int base = hex ? 16 : text.starts_with('0') ? 8 : 10;
  std::uint64_t number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + (hex ? 2 : 0), end, number, base);
  return error == std::errc{} && stop == end ? std::optional(number) : std::nullopt;
}

}  // namespace

std::string first_key(std::string_view line) { return lower_case(leading_key(trim(line))); }

std::vector<Value> split_pairs(const Line& line, bool lenient) {
  const std::string first = first_key(line.text);
  const bool many_keys = first == "nodename" || first == "partitionname";
  std::vector<Value> pairs;
  for (std::string_view rest = trim(line.text); !rest.empty(); rest = trim(rest)) {
    const std::string_view key = leading_key(rest);
    const std::string_view after_key = trim(rest.substr(key.size()));
    if (!key.empty() && after_key.starts_with('=')) {
      rest = after_key.substr(1);
      pairs.push_back({std::string(key), std::string(take_value(rest, many_keys)), line.origin});
      continue;
    }
    const std::string_view word = take_word(rest);
    if (lenient) continue;
    if (!pairs.empty()) refuse_placeholder(pairs.front());
    throw Error(line.origin + ": " + quoted_text(word) +
                (word.starts_with("{{") ? " is a template's placeholder: give the rendered file"
                                        : " is not Key=value"));
  }
  return pairs;
}

std::string pair_text(const Value& value) {
  const bool needs_quotes = value.text.find_first_of(blanks) != npos;
  return value.key + (needs_quotes ? "=\"" + value.text + "\"" : "=" + value.text);
}

void refuse_placeholder(const Value& value) {
  if (value.text.find("{{") != npos || value.text.find("<%") != npos) {
    value.refuse("is a template's placeholder: give the rendered file");
  }
}

void Value::refuse(const std::string& why) const {
  const std::string message = key + "=" + quoted_text(text) + " " + why;
  if (origin.empty()) throw UsageError(message);
  throw Error(origin + ": " + message);
}

bool Value::is(std::string_view word) const { return equal_ignoring_case(text, word); }

bool Value::is_neutral() const {
  static const Names neutral = {"0", "0 min", "0 sec", "no", "off", "none", "false", "default"};
  return contains(neutral, plugin());
}

std::int64_t Value::number(std::int64_t most) const {
  if (is("UNLIMITED") || is("INFINITE")) return most;
  const bool kilo = text.ends_with('k') || text.ends_with('K');
  const auto number =
      parse_c_number(std::string_view(text).substr(0, text.size() - (kilo ? 1 : 0)));
  if (!number) refuse("is not a whole number without a unit");
  const std::int64_t scale = kilo ? 1024 : 1;
  if (*number > static_cast<std::uint64_t>(most / scale)) refuse("is above " + grouped(most));
  return static_cast<std::int64_t>(*number) * scale;
}

std::int32_t Value::count(std::int32_t most) const {
  return static_cast<std::int32_t>(number(most));
}

bool Value::truth() const {
  if (contains({"yes", "up", "true", "1"}, lower_case(text))) return true;
  if (!contains({"no", "down", "false", "0"}, lower_case(text))) refuse("is neither YES nor NO");
  return false;
}

Seconds Value::duration_s() const {
  const auto length_s = parse_slurm_duration(text);
  if (!length_s) refuse("is not a time such as 30 (minutes), 12:00:00, 2-12 or UNLIMITED");
  return *length_s == unlimited ? unlimited : (*length_s + minute_s - 1) / minute_s * minute_s;
}

Names Value::list() const {
  Names items;
  for (const std::string& item : split(text)) {
    if (!trim(item).empty()) items.emplace_back(trim(item));
  }
  return items;
}

std::size_t Value::choice(const Names& names) const {
  const auto found = std::ranges::find(names, plugin());
  if (found == names.end()) refuse("is not one of " + join(names, ", "));
  return static_cast<std::size_t>(found - names.begin());
}

std::string Value::plugin() const { return lower_case(text.substr(text.find('/') + 1)); }

void Values::set(Value value) {
  const std::string key = lower_case(value.key);
  values_.insert_or_assign(key, std::move(value));
}

void Values::erase(std::string_view key) { values_.erase(lower_case(key)); }

const Value* Values::find(std::string_view key) const {
  const auto found = values_.find(lower_case(key));
  if (found == values_.end()) return nullptr;
  const Value& value = found->second;
  refuse_placeholder(value);
  return value.text.empty() || value.is("(null)") || value.is("N/A") ? nullptr : &value;
}

std::int64_t Values::number(std::string_view key, std::int64_t otherwise, std::int64_t most) const {
  const Value* const value = find(key);
  return value == nullptr ? otherwise : value->number(most);
}

std::int32_t Values::count(std::string_view key, std::int32_t otherwise, std::int32_t most) const {
  return static_cast<std::int32_t>(number(key, otherwise, most));
}

bool Values::truth(std::string_view key) const { return has(key) && find(key)->truth(); }

Seconds Values::duration_s(std::string_view key, Seconds otherwise) const {
  return has(key) ? find(key)->duration_s() : otherwise;
}

Names Values::list(std::string_view key) const { return has(key) ? find(key)->list() : Names{}; }

std::string Values::text(std::string_view key) const { return has(key) ? find(key)->text : ""; }

std::size_t Values::bytes() const {
  std::size_t total = 0;
  for (const auto& [key, value] : values_) total += sizeof(Value) + value.text.size();
  return total;
}

Memory Values::memory(const std::string& prefix) const {
  for (const bool per_cpu : {false, true}) {
    const std::int64_t mb = number(prefix + (per_cpu ? "PerCPU" : "PerNode"), 0, max_mem_mb);
    if (mb > 0 && mb < max_mem_mb) return {mb, per_cpu};
  }
  return {};
}

}  // namespace sjp::slurm_conf
