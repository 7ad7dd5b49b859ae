// A trace that could not be replayed in the memory that we may use is refused before it fills that.
#pragma once

#include <string>

namespace sjp {

class JobLimit {
 public:
  JobLimit();

  /// Throws `Error`, with the file's name, if so many jobs and their texts are too many.
  void check(std::size_t jobs, const std::string& name, std::size_t text_bytes = 0) const {
    if ((jobs * bytes_of_a_job) + text_bytes > memory_bytes_) refuse(name);
  }

 private:
  /// With its schedule, and the measuring of that.
  static constexpr std::size_t bytes_of_a_job = 450;

  [[noreturn]] void refuse(const std::string& name) const;

  std::size_t memory_bytes_;
};

}  // namespace sjp
