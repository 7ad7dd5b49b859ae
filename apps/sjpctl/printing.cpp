#include "apps/sjpctl/printing.hpp"

#include <fmt/core.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "io/journal/entry.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

bool is_table(const Json& value) {
  return value.is_array() && (value.empty() || value.front().is_object());
}

/// The key without a unit that the value shows itself.
std::string label_of(std::string_view key) {
  if (key == "at") return "time";
  for (const std::string_view unit : {"_mb", "_s", "_at", "_share"}) {
    if (key.ends_with(unit)) key.remove_suffix(unit.size());
  }
  return std::string(key);
}

std::string spaced(std::string key) {
  std::ranges::replace(key, '_', ' ');
  return key;
}

Column column_of(const std::string& key) {
  std::string heading = label_of(key);
  for (char& letter : heading) {
    letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  }
  return {.key = key, .heading = heading};
}

std::string number_shown(std::string_view key, const Json& value) {
  const double number = value;
  if (key == "at" || key.ends_with("_at")) return local_time_text(value);
  constexpr double tb_in_mb = 1 << 20;
  if (key.ends_with("_mb")) {
    return number < 10 * tb_in_mb ? memory_text(value) : fmt::format("{:.1f}T", number / tb_in_mb);
  }
  if (key.ends_with("_s"))
    return std::abs(number) < 10 ? shortest(number) + " s" : duration_text(number);
  if (key.ends_with("_share")) return fmt::format("{:.1f}%", 100 * number);
  return value.is_number_integer() ? grouped(value) : fmt::format("{:.2f}", number);
}

Cell cell_of(std::string_view key, const Json& value) {
  if (value.is_null()) return {};
  if (!value.is_number()) return shown(key, value);
  const Cell cell =
      value.is_number_integer() ? Cell(value.get<std::int64_t>()) : Cell(value.get<double>());
  return cell.shown_as(shown(key, value));
}

void add_flattened(TextTable& table, const std::string& key, const Json& value) {
  if (!value.is_object() && !is_table(value)) return table.add_row({key, cell_of(key, value)});
  for (const auto& [name, item] : value.items()) {
    add_flattened(table, key.empty() ? name : std::string(key).append(".").append(name), item);
  }
}

void print_for_people(const Json& document) {
  std::size_t width = 0;
  for (const auto& [key, value] : document.items()) width = std::max(width, label_of(key).size());
  for (const auto& [key, value] : document.items()) {
    if (is_table(value) || key == "text") continue;
    print_line(fmt::format("{:{}}  {}", spaced(label_of(key)), width, shown(key, value)));
  }
  for (const auto& [key, value] : document.items()) {
    if (!is_table(value) || value.empty()) continue;
    print_heading(spaced(key));
    print_rows(value, OutputFormat::aligned);
  }
  if (document.contains("text")) print_heading(shown_field(document, "text"));
}

}  // namespace

std::string shown(std::string_view key, const Json& value) {
  if (value.is_null()) return "-";
  if (value.is_string()) return value;
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  if (value.is_number()) return number_shown(key, value);
  Names items;
  for (const auto& [name, item] : value.items()) {
    items.push_back((value.is_object() ? name + "=" : "") + shown(key, item));
  }
  return join(items);
}

std::string shown_field(const Json& object, const char* key) { return shown(key, object.at(key)); }

void print_rows(const Json& rows, OutputFormat format, Names keys) {
  if (format == OutputFormat::json) return print_document(rows, format);
  if (keys.empty() && !rows.empty()) {
    for (const auto& field : rows.front().items()) keys.push_back(field.key());
  }
  std::vector<Column> columns(keys.size());
  std::ranges::transform(keys, columns.begin(), column_of);
  TextTable table(columns);
  for (const Json& row : rows) {
    std::vector<Cell> cells;
    cells.reserve(keys.size());
    for (const std::string& key : keys) cells.push_back(cell_of(key, row.at(key)));
    table.add_row(std::move(cells));
  }
  format == OutputFormat::aligned ? table.print_aligned(std::cout)
                                  : table.print_parsable(std::cout);
}

void print_document(const Json& document, OutputFormat format) {
  if (format == OutputFormat::json) {
    // ASCII alone, so that no name of a job can steer the terminal.
    std::cout << document.dump(-1, ' ', true, Json::error_handler_t::replace) << '\n';
  } else if (format == OutputFormat::parsable2) {
    TextTable table({{"key"}, {"value"}});
    add_flattened(table, "", document);
    table.print_parsable(std::cout);
  } else {
    print_for_people(document);
  }
}

void print_line(std::string_view text, Style style) {
  std::cout << styled(printable(text), style) << '\n';
}

void print_fact(std::string_view label, std::string_view text, Style style) {
  std::cout << styled(fmt::format("{:9} ", label), Style::bold);
  print_line(text, style);
}

void print_heading(std::string_view text) {
  std::cout << '\n';
  print_line(text, Style::bold);
}

}  // namespace sjp
