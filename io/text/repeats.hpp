// A small packed file can unfold into one row over and over, and so fill any memory.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sjp {

class Repeats {
 public:
  /// Throws `Error`, with the file's name, once the lines are many and nearly all have come before.
  void see(std::string_view line, const std::string& name);

 private:
  std::int64_t lines_ = 0;
  std::int64_t repeats_ = 0;
  /// The hashes of recent lines.
  std::vector<std::size_t> recent_;
};

}  // namespace sjp
