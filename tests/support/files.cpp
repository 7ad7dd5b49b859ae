#include "tests/support/files.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "model/util/error.hpp"

namespace sjp::test {

namespace fs = std::filesystem;

std::string source_path(std::string_view relative) { return fs::path(SJP_SOURCE_DIR) / relative; }

std::string build_path(std::string_view relative) { return fs::path(SJP_BUILD_DIR) / relative; }

std::string shared_path(std::string_view relative) {
  return fs::path(source_path("../shared")) / relative;
}

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("cannot read " + path);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

TempDir::TempDir() : path_(fs::temp_directory_path() / "sjp-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw Error("cannot make " + path_);
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempDir::path(std::string_view name) const { return fs::path(path_) / name; }

std::string TempDir::write(std::string_view name, std::string_view text) const {
  const fs::path file = path(name);
  fs::create_directories(file.parent_path());
  if (!(std::ofstream(file, std::ios::binary) << text)) throw Error("cannot write " + path(name));
  return file;
}

}  // namespace sjp::test
