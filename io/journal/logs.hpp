// The JSON log and the text log.
#pragma once

#include <span>

#include "io/journal/entry.hpp"
#include "io/journal/owned_file.hpp"

namespace sjp {

/// Each is opened afresh when its file has been renamed or deleted, so rotation needs no signal.
class Logs {
 public:
  /// An empty path turns that log off.
  Logs(std::string json_path, std::string text_path);

  /// Tries both, and then throws if either failed.
  void write(std::span<const Event> events);

 private:
  struct Log {
    std::string path;
    std::optional<OwnedFile> file;

    /// The error, or empty.
    std::string append(const std::string& lines);
  };

  Log json_;
  Log text_;
};

}  // namespace sjp
