#include "io/table_file/table_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <filesystem>
#include <system_error>

#include "io/table_file/sections.hpp"
#include "model/util/error.hpp"

namespace sjp {
namespace {

constexpr std::array<char, 8> table_magic = {'s', 'j', 'p', 't', 'a', 'b', 'l', 'e'};

/// Goes up when the header changes, or the meaning of a field; `layout` follows the fields' types.
constexpr std::uint64_t table_format = 1;

struct Section {
  std::uint64_t bytes = 0;
  std::uint64_t checksum = 0;
};

/// The load follows it, then the site.
struct Header {
  std::array<char, 8> magic = table_magic;
  std::uint64_t format = table_format;
  std::uint64_t layout = 0;
  std::uint64_t version = 0;
  Time nodes_read_at = 0;
  Time queue_read_at = 0;
  Section load;
  Section site;
  std::uint64_t checksum = 0;
};

template <class Plain>
std::string_view bytes_of(const Plain& value) {
  static_assert(std::has_unique_object_representations_v<Plain>);
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::uint64_t header_checksum(const Header& header) {
  return checksum_of(bytes_of(header).substr(0, offsetof(Header, checksum)));
}

std::string last_error() { return std::generic_category().message(errno); }

class File {
 public:
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  [[nodiscard]] int get() const { return descriptor_; }

 private:
  int descriptor_;
};

bool write_all(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(file, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

void read_at(int file, std::size_t offset, void* into, std::size_t count) {
  if (pread(file, into, count, static_cast<off_t>(offset)) != static_cast<ssize_t>(count)) {
    throw Error("it is cut short");
  }
}

Header read_header(int file, std::size_t file_bytes) {
  Header header;
  read_at(file, 0, &header, sizeof header);
  if (header.magic != table_magic) throw Error("it is not a table");
  if (header.format != table_format || header.layout != sections_layout()) {
    throw Error("another version of sjp wrote it");
  }
  if (header.checksum != header_checksum(header)) throw Error("its header is corrupt");
  if (header.load.bytes > file_bytes || header.site.bytes > file_bytes ||
      sizeof header + header.load.bytes + header.site.bytes != file_bytes) {
    throw Error("it is not as long as its header says");
  }
  for (const Time time : {header.nodes_read_at, header.queue_read_at}) {
    if (time < 0 || time > never) throw Error("a time is out of range");
  }
  return header;
}

std::string_view read_section(int file, std::size_t offset, Section section, std::string& buffer) {
  if (buffer.size() < section.bytes) buffer.resize(section.bytes);
  read_at(file, offset, buffer.data(), section.bytes);
  const std::string_view bytes(buffer.data(), section.bytes);
  if (checksum_of(bytes) != section.checksum) throw Error("it is corrupt");
  return bytes;
}

std::uint64_t identity_of(const struct stat& status) {
  const std::array<std::int64_t, 4> traits = {static_cast<std::int64_t>(status.st_ino),
                                              status.st_size, status.st_ctim.tv_sec,
                                              status.st_ctim.tv_nsec};
  return checksum_of(bytes_of(traits));
}

/// File times are coarse, so a file that was changed just now may change again and look the same.
bool is_settled(const struct stat& status, std::chrono::system_clock::time_point now) {
  using namespace std::chrono;
  // Some file systems keep whole seconds.
  const nanoseconds grain = status.st_ctim.tv_nsec == 0 ? seconds(2) : milliseconds(20);
  return seconds(status.st_ctim.tv_sec) + nanoseconds(status.st_ctim.tv_nsec) + grain <
         now.time_since_epoch();
}

}  // namespace

std::string table_file_path(std::string_view table_path) {
  constexpr std::string_view old_name = "policy.lua";
  if (!table_path.ends_with(old_name)) return std::string(table_path);
  return std::string(table_path.substr(0, table_path.rfind('/') + 1)) + "table";
}

void TableWriter::write(const Table& table) {
  if (table.site != site_) {
    site_bytes_ = encode_site(*table.site);
    site_checksum_ = checksum_of(site_bytes_);
    site_ = table.site;
  }
  const std::string load = encode_load(*table.load);
  Header header{.layout = sections_layout(),
                .version = table.version,
                .nodes_read_at = table.nodes_read_at,
                .queue_read_at = table.queue_read_at,
                .load = {.bytes = load.size(), .checksum = checksum_of(load)},
                .site = {.bytes = site_bytes_.size(), .checksum = site_checksum_}};
  header.checksum = header_checksum(header);
  if (sizeof header + load.size() + site_bytes_.size() > max_table_file_bytes) {
    throw Error("cannot write " + path_ + ": the table is too large");
  }

  // No fsync: a table that a crash tore fails its checksum, and would be stale in any case.
  const std::string draft = path_ + ".new";
  unlink(draft.c_str());
  const File file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0640));
  // It lists every association, so it is only for the owner and the group of its folder. slurmctld
  // is one of those, since it writes the fuse there. A user who may not give it away keeps it.
  struct stat folder{};
  if (stat(std::filesystem::absolute(path_).parent_path().c_str(), &folder) == 0)
    std::ignore = fchown(file.get(), geteuid() == 0 ? folder.st_uid : -1, folder.st_gid);
  if (file.get() < 0 || !write_all(file.get(), bytes_of(header)) || !write_all(file.get(), load) ||
      !write_all(file.get(), site_bytes_) || rename(draft.c_str(), path_.c_str()) != 0) {
    const std::string cause = last_error();
    unlink(draft.c_str());
    throw Error("cannot write " + path_ + ": " + cause);
  }
}

Table TableReader::read(const std::string& path) {
  struct stat status{};
  if (settled_file_ && stat(path.c_str(), &status) == 0 && identity_of(status) == settled_file_)
    return last_;
  settled_file_.reset();
  const auto read_at = std::chrono::system_clock::now();
  // Without O_NONBLOCK a pipe in the table's place would stall the controller.
  const File file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  if (file.get() < 0 || fstat(file.get(), &status) != 0) {
    throw Error("cannot read " + path + ": " + last_error());
  }
  if (identity_of(status) == faulty_file_) throw Error(fault_);
  try {
    if (!S_ISREG(status.st_mode)) throw Error("it is not a regular file");
    if ((status.st_mode & S_IWOTH) != 0) throw Error("anyone may write to it");
    read_open(file.get(), static_cast<std::size_t>(status.st_size));
  } catch (const Error& error) {
    faulty_file_ = identity_of(status);
    fault_ = "cannot use " + path + ": " + error.what();
    throw Error(fault_);
  }
  if (is_settled(status, read_at)) settled_file_ = identity_of(status);
  return last_;
}

void TableReader::read_open(int file, std::size_t file_bytes) {
  if (file_bytes > max_table_file_bytes) throw Error("it is too large");
  const Header header = read_header(file, file_bytes);
  Table table{.site = last_.site,
              .load = last_.load,
              .version = header.version,
              .nodes_read_at = header.nodes_read_at,
              .queue_read_at = header.queue_read_at};
  if (!table.site || header.site.checksum != site_checksum_) {
    table.site =
        decode_site(read_section(file, sizeof header + header.load.bytes, header.site, buffer_));
  }
  // The load is checked against the site's nodes, so a new site needs it read again.
  if (table.site != last_.site || header.load.checksum != load_checksum_) {
    const std::string_view bytes = read_section(file, sizeof header, header.load, buffer_);
    spare_load_ = decode_load(bytes, *table.site, std::move(spare_load_));
    std::swap(load_, spare_load_);
    table.load = load_;
  }
  last_ = std::move(table);
  site_checksum_ = header.site.checksum;
  load_checksum_ = header.load.checksum;
}

}  // namespace sjp
