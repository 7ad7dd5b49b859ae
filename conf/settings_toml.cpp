// Settings back into TOML.
#include <cmath>

#include "conf/settings_file.hpp"
#include "conf/settings_keys.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

std::string toml_text(bool truth) { return truth ? "true" : "false"; }
std::string toml_text(std::int32_t number) { return std::to_string(number); }
std::string toml_text(std::int64_t number) { return std::to_string(number); }
std::string toml_text(double number) { return shortest(number); }

/// Reading refuses control characters, so these two are all that need an escape.
std::string toml_text(const std::string& text) {
  std::string escaped = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter;
  }
  return escaped + "\"";
}

std::string toml_text(const DemandPoint& point) {
  return "[" + shortest(point.mb_per_cpu) + ", " + shortest(point.weight) + "]";
}

std::string toml_text(const Alternative& alternative);

template <class Item>
std::string toml_text(const std::vector<Item>& items) {
  Names pieces;
  for (const Item& item : items) pieces.push_back(toml_text(item));
  return "[" + join(pieces, ", ") + "]";
}

std::string toml_text(const Alternative& alternative) {
  return "{" + join(toml_terms(alternative), ", ") + "}";
}

std::string field_text(const ChoiceField& field) { return toml_text(field.chosen); }
std::string field_text(const auto* field) { return toml_text(*field); }

}  // namespace

Names toml_terms(const Alternative& alternative) {
  const auto whole = [](double mb) { return std::to_string(std::llround(mb)); };
  Names terms = {"from = " + toml_text(alternative.from), "to = " + toml_text(alternative.to)};
  if (alternative.min_mem_per_cpu > 0)
    terms.push_back("min_mem_per_cpu = " + whole(alternative.min_mem_per_cpu));
  if (alternative.max_mem_per_cpu)
    terms.push_back("max_mem_per_cpu = " + whole(*alternative.max_mem_per_cpu));
  if (alternative.max_time_s < unlimited)
    terms.push_back("max_time = " + toml_text(slurm_duration_text(alternative.max_time_s)));
  if (alternative.keep_free > 0) terms.push_back("keep_free = " + toml_text(alternative.keep_free));
  return terms;
}

std::string SettingsKey::value_text() const {
  return std::visit([](const auto& value) { return field_text(value); }, field);
}

std::string settings_toml(const Settings& settings) {
  Settings copy = settings;
  std::string text;
  std::string_view section;
  for (const SettingsKey& key : keys_of(copy)) {
    if (key.section() != section) {
      section = key.section();
      text.append(text.empty() ? "[" : "\n[").append(section).append("]\n");
    }
    text.append(key.last_part()).append(" = ").append(key.value_text()).append("\n");
  }
  return text;
}

}  // namespace sjp
