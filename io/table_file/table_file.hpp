// The file through which sjpd hands the table to the hook. docs/internals/hook.md has the format.
#pragma once

#include "model/room/table.hpp"

namespace sjp {

/// About a hundred times the table of 10,000 nodes. A larger file is neither written nor read.
inline constexpr std::size_t max_table_file_bytes = std::size_t{256} << 20U;

/// The file that a `table_path` means: one that ends in `policy.lua` stands for `table` beside it.
[[nodiscard]] std::string table_file_path(std::string_view table_path);

class TableWriter {
 public:
  explicit TableWriter(std::string path) : path_(std::move(path)) {}

  /// Replaces the file in one step, or throws `Error` and leaves the old one. A `site` whose
  /// pointer has not changed is not encoded again.
  void write(const Table& table);

 private:
  std::string path_;
  std::shared_ptr<const Site> site_;
  std::string site_bytes_;
  std::uint64_t site_checksum_ = 0;
};

class TableReader {
 public:
  /// Throws `Error`, naming the fault, unless the file is a whole and sound table of this format.
  /// A `site` or `load` that is as in the last table read keeps its pointer, and is not read again.
  [[nodiscard]] Table read(const std::string& path);

 private:
  void read_open(int file, std::size_t file_bytes);

  Table last_;
  /// The file that `last_` came from, if any change to it is sure to show in `stat`.
  std::optional<std::uint64_t> settled_file_;
  std::uint64_t site_checksum_ = 0;
  std::uint64_t load_checksum_ = 0;
  std::string buffer_;
  /// The newest load and the one before it, whose memory the next may take.
  std::shared_ptr<Load> load_;
  std::shared_ptr<Load> spare_load_;
  /// The last file found faulty, so that it does not cost a whole read each time.
  std::uint64_t faulty_file_ = 0;
  std::string fault_;
};

}  // namespace sjp
