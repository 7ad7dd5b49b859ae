// Changing single keys of an `sjp.toml`, which keeps its comments and its order.
#include <fmt/core.h>
#include <toml++/toml.h>
#include <algorithm>

#include "conf/settings_file.hpp"
#include "conf/settings_keys.hpp"
#include "model/util/error.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// The parser counts lines and letters from one, and a letter may have several bytes.
std::size_t offset_of(std::string_view text, toml::source_position position) {
  std::size_t at = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  for (toml::source_index line = 1; line < position.line; ++line) at = text.find('\n', at) + 1;
  for (toml::source_index column = 1; column < position.column && at < text.size(); ++column) {
    ++at;
    while (at < text.size() && (text[at] & 0xC0) == 0x80) ++at;
  }
  return at;
}

/// TOML has several ways to write one key, and which of them a file allows turns on the rest of it.
Names ways_to_write(const std::string& text, std::string_view name, const std::string& value) {
  const toml::table file = toml::parse(text);
  if (const toml::node* const old = file.at_path(name).node()) {
    return {text.substr(0, offset_of(text, old->source().begin)) + value +
            text.substr(offset_of(text, old->source().end))};
  }
  const std::size_t dot = name.rfind('.');
  const std::string line = fmt::format("{} = {}\n", name.substr(dot + 1), value);
  Names ways;
  if (const toml::node* const section = file.at_path(name.substr(0, dot)).node()) {
    const std::size_t end = text.find('\n', offset_of(text, section->source().begin));
    ways.push_back(text.substr(0, end + 1) + line + text.substr(end + 1));
  }
  ways.push_back(fmt::format("{}\n[{}]\n{}", text, name.substr(0, dot), line));
  ways.push_back(fmt::format("{} = {}\n{}", name, value, text));
  return ways;
}

bool reads_as(const std::string& text, const Settings& wanted) {
  try {
    return parse_settings(text).settings == wanted;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::string value_as_toml(Settings settings, std::string_view key) {
  const std::vector<SettingsKey> keys = keys_of(settings);
  return std::ranges::find(keys, key, &SettingsKey::name)->value_text();
}

std::string setting_text(const Settings& settings, std::string_view key) {
  const std::string text = value_as_toml(settings, key);
  const bool is_word =
      text.size() > 2 && text.front() == '"' && text.find_first_of("\"'\\ ", 1) == text.size() - 1;
  return is_word ? text.substr(1, text.size() - 2) : text;
}

std::string with_settings(std::string text, const std::string& name, const Names& assignments) {
  Settings wanted = parse_settings(text, name).settings;
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
  for (const std::string& assignment : assignments) {
    apply_setting(wanted, assignment);
    const std::string key(trim(assignment.substr(0, assignment.find('='))));
    const Names ways = ways_to_write(text, key, value_as_toml(wanted, key));
    const auto right =
        std::ranges::find_if(ways, [&](const std::string& way) { return reads_as(way, wanted); });
    if (right == ways.end())
      throw Error(fmt::format("{} has {} in a form that only an editor can change", name, key));
    text = *right;
  }
  return text;
}

}  // namespace sjp
