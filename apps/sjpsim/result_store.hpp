// The results of job arrays, a file to a replica.
#pragma once

#include "apps/sjpsim/inputs.hpp"

namespace sjp {

/// A file's name is a hash of all that its result depends on, the build included. Changed inputs
/// thus find nothing stale, and a longer sweep or more seeds find what is already done.
class ResultStore {
 public:
  ResultStore(const Flags& flags, const LoadedInputs& loaded);

  [[nodiscard]] std::string path_of(const Case& run, std::size_t replica) const;

  /// Nothing if the file is absent or damaged.
  [[nodiscard]] static std::optional<Measurement> load(const std::string& path);
  static void save(const std::string& path, const Measurement& measurement);

 private:
  std::string folder_;
  std::string inputs_hash_;
};

/// Sixteen hexadecimal digits.
[[nodiscard]] std::string hash_of(const Names& texts);

}  // namespace sjp
