#include "io/journal/logs.hpp"

#include "model/util/error.hpp"

namespace sjp {

Logs::Logs(std::string json_path, std::string text_path)
    : json_{.path = std::move(json_path)}, text_{.path = std::move(text_path)} {}

std::string Logs::Log::append(const std::string& lines) {
  if (path.empty()) return "";
  try {
    if (!file || !file->is_at_its_path()) file.emplace(path, 0640);
    file->append(lines);
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

void Logs::write(std::span<const Event> events) {
  std::string json_lines;
  std::string text_lines;
  for (const Event& event : events) {
    const std::optional<Entry> entry = entry_of(event);
    if (!entry || entry->outcome == to_string(Outcome::intended)) continue;
    json_lines += json_log_line(*entry) + '\n';
    text_lines += text_log_line(*entry) + '\n';
  }
  for (const std::string& error : {json_.append(json_lines), text_.append(text_lines)}) {
    if (!error.empty()) throw Error(error);
  }
}

}  // namespace sjp
