// Prints any result. A key's ending gives its unit: `_mb`, `_s`, `_ms`, `_share`, or `_at` for a
// time. People see the value in a fitting unit, and scripts see it as it came.
#pragma once

#include "io/control/protocol.hpp"
#include "io/terminal/text_table.hpp"

namespace sjp {

/// A value as people see it.
[[nodiscard]] std::string shown(std::string_view key, const Json& value);
[[nodiscard]] std::string shown_field(const Json& object, const char* key);

/// An array of objects. Without `keys`, the columns are those of the first.
void print_rows(const Json& rows, OutputFormat format, Names keys = {});

/// An object. For people: its plain fields, a line each, and then its tables. As `parsable2`:
/// `key|value`, with a dotted key for each value inside another.
void print_document(const Json& document, OutputFormat format);

void print_line(std::string_view text, Style style = Style::plain);
/// A label, and its text in a column beside it.
void print_fact(std::string_view label, std::string_view text, Style style = Style::plain);
void print_heading(std::string_view text);

}  // namespace sjp
