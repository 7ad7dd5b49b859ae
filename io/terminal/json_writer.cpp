#include "io/terminal/json_writer.hpp"

#include <cmath>

#include "model/util/format.hpp"
#include "model/util/utf8.hpp"

namespace sjp {
namespace {

void append_escape(std::string& json, char32_t code) {
  constexpr std::string_view hex = "0123456789abcdef";
  json += "\\u";
  for (const unsigned shift : {12U, 8U, 4U, 0U}) json += hex[(code >> shift) & 0xfU];
}

}  // namespace

JsonWriter& JsonWriter::raw(std::string_view json) {
  if (needs_comma_) text_ += ',';
  text_ += json;
  needs_comma_ = true;
  return *this;
}

JsonWriter& JsonWriter::begin(char opener, char closer) {
  raw({&opener, 1});
  closers_ += closer;
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::end() {
  text_ += closers_.at(closers_.size() - 1);
  closers_.pop_back();
  needs_comma_ = true;
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  text_ += ':';
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  raw("\"");
  while (!text.empty()) {
    const Character next = first_character(text);
    if (next.code == '"' || next.code == '\\') text_ += '\\';
    if (!next.valid || next.code == '<' || !is_harmless(next.code)) {
      append_escape(text_, next.code);
    } else {
      text_ += text.substr(0, next.bytes);
    }
    text.remove_prefix(next.bytes);
  }
  text_ += '"';
  return *this;
}

JsonWriter& JsonWriter::value(double number) {
  if (!std::isfinite(number)) return null();
  return raw(shortest(number));
}

}  // namespace sjp
