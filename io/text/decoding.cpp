#include "io/text/decoding.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <utf8.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <memory>

#include "model/util/error.hpp"

namespace sjp {
namespace {

constexpr const char* not_text =
    "it is not text in UTF-8 or UTF-16: unpack it, or save it as plain text or CSV";

/// Converts the bytes at the front of a buffer that has room for twice as many.
std::size_t from_utf16(char* buffer, std::size_t count, bool big_endian, const ByteSource& rest) {
  const auto unit_at = [&](std::size_t at) {
    const auto* const pair = reinterpret_cast<const unsigned char*>(buffer + at);
    return static_cast<char16_t>(big_endian ? pair[0] << 8 | pair[1] : pair[1] << 8 | pair[0]);
  };
  // The halves of a surrogate pair must be converted together.
  if (count >= 2 && (unit_at(count - 2) & 0xfc00) == 0xd800) count += rest(buffer + count, 2);
  std::u16string units;
  for (std::size_t at = 0; at + 1 < count; at += 2) units += unit_at(at);
  try {
    return static_cast<std::size_t>(utf8::utf16to8(units.begin(), units.end(), buffer) - buffer);
  } catch (const utf8::exception&) {
    throw Error(not_text);
  }
}

/// It has a zero byte, and what comes before that is not lines of UTF-8.
bool is_binary(std::string_view head) {
  const std::string_view before = head.substr(0, head.find('\0'));
  return before.size() < head.size() &&
         (before.find_first_of("\r\n") == std::string_view::npos || !utf8::is_valid(before));
}

}  // namespace

ByteSource unpacked(const std::string& path) {
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const std::shared_ptr<gzFile_s> file(gzdopen(descriptor, "r"), gzclose);
  if (!file) throw Error("cannot read " + path + ": " + std::strerror(errno));
  // zlib stops in silence at anything that follows its data. Only what lies beyond its buffer can
  // be noticed, so the buffer is smaller than a row.
  gzbuffer(file.get(), 64);
  return [file, descriptor](char* buffer, std::size_t size) {
    const std::size_t count = gzfread(buffer, 1, size, file.get());
    int status = Z_OK;
    gzerror(file.get(), &status);
    if (status == Z_ERRNO) throw Error(std::strerror(errno));
    if (status == Z_BUF_ERROR) throw Error("the gzip data is cut short");
    if (status != Z_OK || (count == 0 && !gzdirect(file.get()) && read(descriptor, buffer, 1) > 0))
      throw Error("the gzip data is corrupt");
    return count;
  };
}

ByteSource decoded(ByteSource source) {
  return [source = std::move(source), first = true, big = false, little = false](
             char* buffer, std::size_t size) mutable {
    std::size_t count = source(buffer, size / 4 * 2);
    if (first) {
      // UTF-16 begins with a byte order mark, or with a letter of which one half is zero.
      const std::string_view head(buffer, count);
      big = head.starts_with("\xfe\xff") || head.find('\0') == 0;
      little = head.starts_with("\xff\xfe") || head.find('\0') == 1;
    }
    if (big || little) count = from_utf16(buffer, count, big, source);
    if (first && is_binary({buffer, count})) throw Error(not_text);
    first = false;
    return count;
  };
}

}  // namespace sjp
