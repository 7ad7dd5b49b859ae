#include "io/text/output_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "model/util/error.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(const std::string& path, int cause) {
  throw Error("cannot write " + path + ": " + std::generic_category().message(cause));
}

}  // namespace

void check_output_path(const std::string& path, const Names& inputs) {
  if (path.empty()) return;
  if (path == "-") throw UsageError("standard output is for the figures: name a file, not -");
  std::error_code absent;
  for (const std::string& input : inputs) {
    if (fs::equivalent(path, input, absent)) throw UsageError(path + " is one of the inputs");
  }
  if (fs::is_directory(path, absent)) cannot_write(path, EISDIR);
  const fs::path checked =
      fs::exists(path, absent) ? fs::path(path) : fs::absolute(path).parent_path();
  if (access(checked.c_str(), W_OK) != 0) cannot_write(path, errno);
}

void write_file(const std::string& path, const std::function<void(std::ostream&)>& write) {
  // Renaming would replace a link, a pipe or a device instead of writing to it.
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(path, ignored);
  const bool in_place = fs::exists(status) && !fs::is_regular_file(status);
  const std::string written = in_place ? path : path + ".part" + std::to_string(getpid());
  std::ofstream file(written, std::ios::binary);
  if (struct stat old{}; !in_place && stat(path.c_str(), &old) == 0) {
    // Only root can keep another's ownership, and nobody else could have read a private file.
    std::ignore = chown(written.c_str(), old.st_uid, old.st_gid);
    fs::permissions(written, status.permissions(), ignored);
  }
  if (file) write(file);
  if (file) file.close();
  if (file && (in_place || std::rename(written.c_str(), path.c_str()) == 0)) return;
  const int cause = errno;
  if (!in_place) fs::remove(written, ignored);
  cannot_write(path, cause);
}

}  // namespace sjp
