#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sjp {

/// Writes JSON on one line, in the order of the calls:
/// `json.begin_object().field("jobs", 3).key("runs").begin_array().end().end().text()`.
/// Any text is safe to pass, and the result is safe on a terminal and inside an HTML script.
class JsonWriter {
 public:
  JsonWriter& begin_object() { return begin('{', '}'); }
  JsonWriter& begin_array() { return begin('[', ']'); }
  /// Closes the innermost object or array.
  JsonWriter& end();
  JsonWriter& key(std::string_view name);

  JsonWriter& null() { return raw("null"); }
  /// Bytes that are not UTF-8 become U+FFFD.
  JsonWriter& value(std::string_view text);
  JsonWriter& value(const char* text) { return value(std::string_view(text)); }
  JsonWriter& value(bool truth) { return raw(truth ? "true" : "false"); }
  /// In the fewest digits that read back the same; null if it is not finite.
  JsonWriter& value(double number);
  JsonWriter& value(std::integral auto number) { return raw(std::to_string(number)); }

  template <class Item>
  JsonWriter& value(const std::optional<Item>& item) {
    return item ? value(*item) : null();
  }

  template <class Item>
  JsonWriter& value(const std::vector<Item>& items) {
    begin_array();
    for (const Item& item : items) value(item);
    return end();
  }

  template <class Item>
  JsonWriter& field(std::string_view name, const Item& item) {
    return key(name).value(item);
  }

  /// A value that is JSON already.
  JsonWriter& raw(std::string_view json);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  JsonWriter& begin(char opener, char closer);

  std::string text_;
  std::string closers_;
  bool needs_comma_ = false;
};

}  // namespace sjp
