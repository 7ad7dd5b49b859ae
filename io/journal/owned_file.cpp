#include "io/journal/owned_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "model/util/error.hpp"

namespace sjp {
namespace {

[[noreturn]] void fail(const std::string& path, int code) {
  throw Error("cannot write " + path + ": " + std::generic_category().message(code));
}

}  // namespace

OwnedFile::OwnedFile(const std::string& path, mode_t mode) : path_(path) {
  const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) fail(path, error.value());

  constexpr int flags = O_WRONLY | O_APPEND | O_CLOEXEC;
  descriptor_ = open(path.c_str(), flags | O_CREAT | O_EXCL, mode);
  struct stat owner{};
  if (descriptor_ >= 0 && geteuid() == 0 && stat(folder.c_str(), &owner) == 0) {
    [[maybe_unused]] const int best_effort = fchown(descriptor_, owner.st_uid, owner.st_gid);
  }
  if (descriptor_ < 0 && errno == EEXIST) descriptor_ = open(path.c_str(), flags);
  if (descriptor_ < 0) fail(path, errno);
}

OwnedFile::~OwnedFile() { close(descriptor_); }

bool OwnedFile::is_at_its_path() const {
  struct stat held{};
  struct stat named{};
  return fstat(descriptor_, &held) == 0 && stat(path_.c_str(), &named) == 0 &&
         held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

void OwnedFile::append(std::string_view text) const {
  const off_t size_before = lseek(descriptor_, 0, SEEK_END);
  while (!text.empty()) {
    const ssize_t written = write(descriptor_, text.data(), text.size());
    if (written < 0) {
      const int code = errno;
      [[maybe_unused]] const int best_effort = ftruncate(descriptor_, size_before);
      fail(path_, code);
    }
    text.remove_prefix(static_cast<std::size_t>(written));
  }
}

}  // namespace sjp
