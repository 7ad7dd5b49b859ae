// Where tests find their inputs and put their scratch files.
#pragma once

#include <string>
#include <string_view>

namespace sjp::test {

[[nodiscard]] std::string source_path(std::string_view relative);
[[nodiscard]] std::string build_path(std::string_view relative);

/// In the public data beside the checkout, such as `data/traces/cerit`; see `needs_shared`.
[[nodiscard]] std::string shared_path(std::string_view relative);

[[nodiscard]] std::string read_file(const std::string& path);

/// A private folder that is removed with its owner.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string path(std::string_view name) const;
  /// Returns the file's path.
  std::string write(std::string_view name, std::string_view text) const;

 private:
  std::string path_;
};

}  // namespace sjp::test
