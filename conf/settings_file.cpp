#include "conf/settings_file.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>

#include "conf/settings_keys.hpp"
#include "io/text/text_input.hpp"
#include "model/slurm/tres_parse.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

using declared::Allowed;

/// The parser recurses once for each dot of a key, so the length of a line bounds its stack.
constexpr InputLimits toml_limits = {.line_bytes = 32 << 10, .unpacked_bytes = 4 << 20};
/// Each multiplies the work of the hook or the size of the table.
constexpr std::size_t max_list_numbers = 64;

bool is_retired(std::string_view name) {
  return contains(
      {"cadence.max_actions_per_interval", "cohorts", "gather", "runtime_model", "topology.speed"},
      name);
}

/// What a key must be, said when it is not.
struct Expected {
  std::string what;
};

std::string range_text(Allowed allowed) {
  return "from " + shortest(allowed.least) + " to " + shortest(allowed.most);
}

std::optional<double> number_within(const toml::node& node, Allowed allowed) {
  const auto number = node.is_number() ? node.value<double>() : std::nullopt;
  return number && *number >= allowed.least && *number <= allowed.most ? number : std::nullopt;
}

void assign(bool* field, const toml::node& node, Allowed /*allowed*/) {
  if (!node.is_boolean()) throw Expected{"true or false"};
  *field = node.as_boolean()->get();
}

void assign(double* field, const toml::node& node, Allowed allowed) {
  const auto number = number_within(node, allowed);
  if (!number) throw Expected{"a number " + range_text(allowed)};
  *field = *number;
}

template <std::signed_integral Whole>
void assign(Whole* field, const toml::node& node, Allowed allowed) {
  const auto number = number_within(node, allowed);
  if (!number || *number != std::floor(*number)) {
    throw Expected{"a whole number " + range_text(allowed)};
  }
  *field = static_cast<Whole>(*number);
}

std::optional<std::string> plain_text(const toml::node& node) {
  const auto text = node.value_exact<std::string>();
  return text && printable(*text) == *text ? text : std::nullopt;
}

void assign(std::string* field, const toml::node& node, Allowed allowed) {
  const auto text = plain_text(node);
  if (!text) throw Expected{"a line of text in quotes"};
  if (text->empty() && allowed.least > 0) throw Expected{"text that is not empty"};
  *field = *text;
}

void assign(const ChoiceField& field, const toml::node& node, Allowed /*allowed*/) {
  const auto found = std::ranges::find(field.names, plain_text(node).value_or(""));
  if (found == field.names.end()) throw Expected{"one of \"" + join(field.names, "\", \"") + "\""};
  field.choose(static_cast<std::size_t>(found - field.names.begin()));
}

void assign(Names* field, const toml::node& node, Allowed /*allowed*/) {
  const std::string what = R"(a list of names, each in its own quotes, such as ["a", "b"])";
  if (!node.is_array()) throw Expected{what};
  Names names;
  for (const toml::node& item : *node.as_array()) {
    names.push_back(plain_text(item).value_or(""));
    const std::string& name = names.back();
    if (name.empty() || name.find(',') != std::string::npos || trim(name) != name) {
      throw Expected{what};
    }
  }
  *field = std::move(names);
}

const toml::array& short_list(const toml::node& node, const char* of_what) {
  const toml::array* const items = node.as_array();
  if (items == nullptr || items->empty() || items->size() > max_list_numbers) {
    throw Expected{"a list of 1 to " + std::to_string(max_list_numbers) + " " + of_what};
  }
  return *items;
}

void assign(std::vector<double>* field, const toml::node& node, Allowed allowed) {
  std::vector<double> numbers;
  for (const toml::node& item : short_list(node, "numbers")) {
    const auto number = number_within(item, allowed);
    if (!number || (!numbers.empty() && *number <= numbers.back())) {
      throw Expected{"a list of ascending numbers " + range_text(allowed)};
    }
    numbers.push_back(*number);
  }
  *field = std::move(numbers);
}

void assign(DemandMix* field, const toml::node& node, Allowed /*allowed*/) {
  DemandMix demand;
  for (const toml::node& item : short_list(node, "pairs of [MB per CPU, weight]")) {
    const toml::array* const pair = item.as_array();
    const bool is_pair = pair != nullptr && pair->size() == 2;
    const auto mb_per_cpu = is_pair ? number_within((*pair)[0], {.least = 1}) : std::nullopt;
    const auto weight = is_pair ? number_within((*pair)[1], {.most = 1}) : std::nullopt;
    if (!mb_per_cpu || !weight) {
      throw Expected{"a list of pairs of [MB per CPU, 1 or more; weight, from 0 to 1]"};
    }
    demand.push_back({*mb_per_cpu, *weight});
  }
  if (std::ranges::none_of(demand, [](const DemandPoint& point) { return point.weight > 0; })) {
    throw Expected{"a mix with some weight above 0"};
  }
  *field = std::move(demand);
}

/// One name stands for a list of one.
void assign_partitions(Names& names, const toml::node& node) {
  if (const auto name = plain_text(node)) return assign(&names, toml::array{*name}, {});
  assign(&names, node, {});
}

void assign_term(Alternative& alternative, std::string_view key, const toml::node& node) {
  const std::string text = node.is_integer() ? std::to_string(*node.value<std::int64_t>())
                                             : plain_text(node).value_or("");
  const auto size_mb = [&] {
    const auto mb = parse_size_mb(text);
    if (!mb) throw Expected{R"(a size such as 8000 or "8G")"};
    return static_cast<double>(*mb);
  };
  if (key == "from" || key == "to") {
    assign_partitions(key == "from" ? alternative.from : alternative.to, node);
  } else if (key == "min_mem_per_cpu") {
    alternative.min_mem_per_cpu = size_mb();
  } else if (key == "max_mem_per_cpu") {
    alternative.max_mem_per_cpu = size_mb();
  } else if (key == "max_time") {
    const auto limit_s = parse_slurm_duration(text);
    if (!limit_s) throw Expected{R"(a time such as "4:00:00" or "1-0")"};
    alternative.max_time_s = *limit_s;
  } else if (key == "keep_free") {
    assign(&alternative.keep_free, node, declared::up_to_one);
  } else {
    throw Expected{
        "left out: the keys are from, to, min_mem_per_cpu, max_mem_per_cpu, max_time and "
        "keep_free"};
  }
}

void assign(Alternatives* field, const toml::node& node, Allowed /*allowed*/) {
  const std::string tables =
      "a list of tables, each under [[topology.alternatives]], with from and to";
  if (!node.is_array()) throw Expected{tables};
  Alternatives all;
  for (const toml::node& item : *node.as_array()) {
    if (!item.is_table()) throw Expected{tables};
    Alternative& one = all.emplace_back();
    for (const auto& [key, value] : *item.as_table()) {
      try {
        assign_term(one, key.str(), value);
      } catch (const Expected& expected) {
        throw Expected{fmt::format("corrected: in alternative {}, {} must be {}", all.size(),
                                   quoted_text(key.str()), expected.what)};
      }
    }
    if (one.from.empty() || one.to.empty()) throw Expected{tables};
    if (one.max_mem_per_cpu.value_or(one.min_mem_per_cpu) < one.min_mem_per_cpu) {
      throw Expected{fmt::format(
          "corrected: in alternative {}, min_mem_per_cpu is above max_mem_per_cpu", all.size())};
    }
  }
  *field = std::move(all);
}

/// Returns the complaint, if the value will not do.
std::optional<std::string> try_assign(const SettingsKey& key, const toml::node& node) {
  try {
    std::visit([&](const auto& field) { assign(field, node, key.allowed); }, key.field);
    return std::nullopt;
  } catch (const Expected& expected) {
    return std::string(key.name) + " must be " + expected.what;
  }
}

std::string unknown_key(const std::vector<SettingsKey>& keys, std::string_view name) {
  Names all;
  // The right key under the wrong section is nearer than any spelling suggests.
  Names namesakes;
  for (const SettingsKey& key : keys) {
    all.emplace_back(key.name);
    if (key.last_part() == name.substr(name.rfind('.') + 1)) namesakes.emplace_back(key.name);
  }
  return "unknown key " + quoted_text(name) + "; the nearest is " +
         nearest_name(name, namesakes.empty() ? all : namesakes);
}

const SettingsKey* find_key(const std::vector<SettingsKey>& keys, std::string_view name) {
  const auto found = std::ranges::find(keys, name, &SettingsKey::name);
  return found == keys.end() ? nullptr : &*found;
}

class FileReader {
 public:
  explicit FileReader(LoadedSettings& loaded) : loaded_(loaded), keys_(keys_of(loaded.settings)) {}

  void read(const toml::table& table, const std::string& prefix, int depth) {
    constexpr int max_depth = 3;
    for (const auto& [part, node] : table) {
      const std::string name = prefix + std::string(part.str());
      const std::string origin =
          loaded_.path + ":" + std::to_string(part.source().begin.line) + ": ";
      if (is_retired(name)) {
        loaded_.warnings.push_back(origin + name + " is retired, and has no effect");
      } else if (const SettingsKey* const key = find_key(keys_, name)) {
        if (const auto complaint = try_assign(*key, node)) throw Error(origin + *complaint);
      } else if (node.is_table() && depth < max_depth &&
                 (!node.as_table()->empty() || is_section(name))) {
        read(*node.as_table(), name + ".", depth + 1);
      } else if (name != "limits.state_file") {
        throw Error(origin + unknown_key(keys_, name));
      }
    }
  }

 private:
  [[nodiscard]] bool is_section(const std::string& name) const {
    return std::ranges::any_of(
        keys_, [&](const SettingsKey& key) { return key.name.starts_with(name + "."); });
  }

  LoadedSettings& loaded_;
  std::vector<SettingsKey> keys_;
};

void warn_of_odd_values(LoadedSettings& loaded) {
  const Settings& settings = loaded.settings;
  double weights = 0;
  for (const DemandPoint& point : settings.policy.demand) weights += point.weight;
  if (std::abs(weights - 1) > 0.02) {
    loaded.warnings.push_back(fmt::format(
        "{}: the weights of policy.demand add up to {:.2f}, not 1, which scales every loss",
        loaded.path, weights));
  }
  if (static_cast<double>(settings.pin.max_age_s) < settings.cadence.node_poll_interval_s) {
    loaded.warnings.push_back(loaded.path +
                              ": pin.max_age is below cadence.node_poll_interval, so the hook "
                              "will often find its table stale");
  }
}

LoadedSettings read_input(TextInput input) {
  std::string text;
  while (const auto line = input.next_line()) text.append(*line).append("\n");
  LoadedSettings loaded{.path = input.name()};
  try {
    FileReader(loaded).read(toml::parse(text), "", 0);
  } catch (const toml::parse_error& error) {
    throw Error(loaded.path + ":" + std::to_string(error.source().begin.line) +
                ": not valid TOML: " + std::string(error.description()));
  }
  warn_of_odd_values(loaded);
  return loaded;
}

/// A value from the command line, where quotes and brackets are a nuisance, under the key `value`.
toml::table loose_value(const SettingsKey& key, std::string_view text) {
  const bool is_text = std::holds_alternative<std::string*>(key.field) ||
                       std::holds_alternative<ChoiceField>(key.field);
  if (is_text && text.find_first_of("\"'") != 0) return toml::table{{"value", text}};
  if (std::holds_alternative<Names*>(key.field) && !text.starts_with('[')) {
    toml::array names;
    for (const std::string& name : split(text)) names.push_back(trim(name));
    return toml::table{{"value", std::move(names)}};
  }
  const bool bare_list =
      std::holds_alternative<std::vector<double>*>(key.field) && !text.starts_with('[');
  try {
    return toml::parse("value = " +
                       (bare_list ? "[" + std::string(text) + "]" : std::string(text)));
  } catch (const toml::parse_error&) {
    return toml::table{{"value", toml::table{}}};
  }
}

}  // namespace

LoadedSettings read_settings(const std::string& path) {
  return read_input(TextInput::open(path, toml_limits));
}

LoadedSettings parse_settings(std::string_view text, const std::string& name) {
  return read_input(TextInput::of_bytes(name, text, toml_limits));
}

LoadedSettings load_settings(const std::string& flag_path) {
  if (!flag_path.empty()) return read_settings(flag_path);
  const char* const named = std::getenv("SJP_CONFIG");
  if (named != nullptr && *named != '\0') return read_settings(named);
  const std::string path(default_settings_path);
  struct stat facts{};
  if (lstat(path.c_str(), &facts) != 0 && errno == ENOENT) return {};
  return read_settings(path);
}

bool is_settings_assignment(std::string_view assignment) {
  return assignment.find('.') < assignment.find('=');
}

void apply_setting(Settings& settings, std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) {
    throw UsageError(quoted_text(assignment) + " has no value: write section.key=value");
  }
  const std::vector<SettingsKey> keys = keys_of(settings);
  const std::string_view name = trim(assignment.substr(0, equals));
  const std::string_view text = trim(assignment.substr(equals + 1));
  const SettingsKey* const key = find_key(keys, name);
  if (key == nullptr) throw UsageError(unknown_key(keys, name));
  if (const auto complaint = try_assign(*key, *loose_value(*key, text).get("value"))) {
    throw UsageError(*complaint + ", not " + quoted_text(text));
  }
}

}  // namespace sjp
