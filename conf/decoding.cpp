#include "conf/decoding.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "model/util/error.hpp"

namespace sjp {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t block_bytes = std::size_t{64} << 10U;

/// Moves the front of `pending` into the buffer.
std::size_t drain(std::string& pending, char* buffer, std::size_t size) {
  const std::size_t count = pending.copy(buffer, size);
  pending.erase(0, count);
  return count;
}

/// The first few bytes, which the source will then give again.
std::string peek(ByteSource& source) {
  std::string head(8, '\0');
  std::size_t filled = 0;
  for (std::size_t count = 1; count > 0 && filled < head.size(); filled += count) {
    count = source(head.data() + filled, head.size() - filled);
  }
  const bool ended = filled < head.size();
  head.resize(filled);
  source = [pending = head, ended, rest = std::move(source)](char* buffer,
                                                             std::size_t size) mutable {
    return pending.empty() && !ended ? rest(buffer, size) : drain(pending, buffer, size);
  };
  return head;
}

class Gunzip {
 public:
  explicit Gunzip(ByteSource source) : source_(std::move(source)) {
    constexpr int gzip_header = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_header) != Z_OK) throw std::bad_alloc();
  }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip() { inflateEnd(&stream_); }

  std::size_t read(char* buffer, std::size_t size) {
    stream_.next_out = reinterpret_cast<Bytef*>(buffer);
    stream_.avail_out = static_cast<uInt>(size);
    while (stream_.avail_out == size && fetch()) {
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END) throw Error("the gzip data is corrupt");
      // Files joined with cat hold one member after another.
      within_member_ = status == Z_OK;
      if (!within_member_) inflateReset(&stream_);
    }
    return size - stream_.avail_out;
  }

 private:
  bool fetch() {
    if (stream_.avail_in > 0) return true;
    stream_.next_in = reinterpret_cast<Bytef*>(packed_.data());
    stream_.avail_in = static_cast<uInt>(source_(packed_.data(), packed_.size()));
    if (stream_.avail_in == 0 && within_member_) throw Error("the gzip data is cut short");
    return stream_.avail_in > 0;
  }

  ByteSource source_;
  std::string packed_ = std::string(block_bytes, '\0');
  z_stream stream_{};
  bool within_member_ = true;
};

class FromUtf16 {
 public:
  FromUtf16(ByteSource source, bool big_endian)
      : source_(std::move(source)), big_endian_(big_endian) {}

  std::size_t operator()(char* buffer, std::size_t size) {
    std::string block(block_bytes, '\0');
    while (pending_.empty()) {
      const std::size_t count = source_(block.data(), block.size());
      if (count == 0) break;
      for (const char byte : std::string_view(block.data(), count)) take(byte);
    }
    return drain(pending_, buffer, size);
  }

 private:
  void take(char byte) {
    const unsigned second = static_cast<unsigned char>(byte);
    if (!first_byte_) {
      first_byte_ = second;
      return;
    }
    const unsigned first = *std::exchange(first_byte_, std::nullopt);
    const unsigned unit = big_endian_ ? first << 8U | second : second << 8U | first;
    const unsigned high = std::exchange(high_surrogate_, 0);
    if (unit >= 0xd800 && unit < 0xdc00) {
      high_surrogate_ = unit;
    } else if (unit >= 0xdc00 && unit < 0xe000 && high != 0) {
      append(0x10000 + ((high - 0xd800) << 10U) + (unit - 0xdc00));
    } else {
      append(unit);
    }
  }

  void append(unsigned code) {
    constexpr std::array<unsigned, 4> lead_marks = {0, 0xc0, 0xe0, 0xf0};
    unsigned tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    pending_ += static_cast<char>(lead_marks[tail] | code >> (6 * tail));
    while (tail-- > 0) pending_ += static_cast<char>(0x80U | (code >> (6 * tail) & 0x3fU));
  }

  ByteSource source_;
  bool big_endian_;
  std::string pending_;
  std::optional<unsigned> first_byte_;
  unsigned high_surrogate_ = 0;
};

void refuse_other_forms(std::string_view head) {
  constexpr std::array<std::pair<std::string_view, const char*>, 9> forms = {{
      {"BZh9", "packed with bzip2: pipe it in with bzcat and name the file -"},
      {"\3757zXZ", "packed with xz: pipe it in with xzcat and name the file -"},
      {"\x28\xb5\x2f\xfd", "packed with zstd: pipe it in with zstdcat and name the file -"},
      {"PK\3\4", "a zip archive or a workbook: unpack it, or save it as CSV"},
      {"\xd0\xcf\x11\xe0", "a workbook: save it as CSV"},
      {"\xff\xfe\0\0"sv, "in UTF-32: save it as UTF-8"},
      {"\0\0\xfe\xff"sv, "in UTF-32: save it as UTF-8"},
      {"SQLite f", "a database, not text"},
      {"\177ELF", "a program, not text"},
  }};
  for (const auto& [magic, form] : forms) {
    if (head.starts_with(magic)) throw Error(std::string("it is ") + form);
  }
}

}  // namespace

ByteSource decoded(ByteSource source) {
  std::string head = peek(source);
  if (head.starts_with("\x1f\x8b")) {
    source = [gunzip = std::make_shared<Gunzip>(std::move(source))](
                 char* buffer, std::size_t size) { return gunzip->read(buffer, size); };
    head = peek(source);
  }
  refuse_other_forms(head);
  // Without a byte order mark, the zero halves of plain letters give UTF-16 away.
  const auto zeros_from = [&head](std::size_t at) {
    return head.size() >= 4 && head[at] == 0 && head[at + 2] == 0 && head[1 - at] != 0;
  };
  if (head.starts_with("\xff\xfe") || zeros_from(1)) return FromUtf16(std::move(source), false);
  if (head.starts_with("\xfe\xff") || zeros_from(0)) return FromUtf16(std::move(source), true);
  return source;
}

}  // namespace sjp
