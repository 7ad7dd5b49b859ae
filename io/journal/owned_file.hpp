#pragma once

#include <sys/types.h>

#include <string>

namespace sjp {

/// Opens a file for appending, and makes it and its folders if need be. A new file is given to
/// its folder's owner, so that one run as root leaves nothing that locks the service out.
class OwnedFile {
 public:
  OwnedFile(const std::string& path, mode_t mode);
  OwnedFile(const OwnedFile&) = delete;
  OwnedFile& operator=(const OwnedFile&) = delete;
  ~OwnedFile();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  /// False once the file has been renamed or deleted.
  [[nodiscard]] bool is_at_its_path() const;
  /// All or nothing, so that a full disk leaves no half line.
  void append(std::string_view text) const;

 private:
  std::string path_;
  int descriptor_ = -1;
};

}  // namespace sjp
