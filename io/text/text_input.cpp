#include "io/text/text_input.hpp"

#include <cstring>

#include "io/text/decoding.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"

namespace sjp {
namespace {

constexpr std::size_t block_bytes = std::size_t{64} << 10U;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

}  // namespace

ByteSource by_pieces(std::function<std::optional<std::string>()> next_piece) {
  return [next_piece = std::move(next_piece), piece = std::string(), given = std::size_t{0}](
             char* buffer, std::size_t size) mutable {
    while (given == piece.size()) {
      auto more = next_piece();
      if (!more) break;
      piece = std::move(*more);
      given = 0;
    }
    const std::size_t count = piece.copy(buffer, size, given);
    given += count;
    return count;
  };
}

TextInput::TextInput(std::string name, ByteSource source, InputLimits limits)
    : name_(std::move(name)), source_(std::move(source)), limits_(limits) {}

TextInput TextInput::open(const std::string& path, InputLimits limits) {
  return {path == "-" ? "standard input" : path, decoded(unpacked(path)), limits};
}

TextInput TextInput::of_bytes(std::string name, std::string_view bytes, InputLimits limits) {
  const auto source = [bytes](char* buffer, std::size_t size) mutable {
    const std::size_t count = bytes.copy(buffer, size);
    bytes.remove_prefix(count);
    return count;
  };
  return {std::move(name), decoded(source), limits};
}

std::string TextInput::origin() const { return name_ + ":" + std::to_string(line_number_); }

/// Adds a block to what has not been given out yet. False at the end.
bool TextInput::refill() {
  if (exhausted_) return false;
  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= begin_;
  begin_ = 0;
  if (buffer_.size() < end_ + block_bytes) buffer_.resize(2 * end_ + block_bytes);
  std::size_t count = 0;
  try {
    count = source_(buffer_.data() + end_, buffer_.size() - end_);
  } catch (const Error& error) {
    throw Error("cannot read " + name_ + ": " + error.what());
  }
  end_ += count;
  bytes_read_ += static_cast<std::int64_t>(count);
  if (bytes_read_ > limits_.unpacked_bytes) {
    throw Error(name_ + " is larger than the limit of " + grouped(limits_.unpacked_bytes >> 20U) +
                " MB, unpacked");
  }
  exhausted_ = count == 0;
  if (line_number_ == 0) {
    // Spreadsheets on a Mac end lines with a lone carriage return.
    const std::string_view head(buffer_.data(), end_);
    const std::size_t cr = head.find('\r');
    const bool lone_cr =
        cr != std::string_view::npos && cr + 2 < head.size() && head.find('\n') > cr + 2;
    line_end_ = lone_cr ? '\r' : '\n';
  }
  return !exhausted_;
}

std::string_view TextInput::peek() {
  if (begin_ == end_) refill();
  return {buffer_.data() + begin_, end_ - begin_};
}

std::string_view TextInput::next_block() {
  const std::string_view block = peek();
  begin_ = end_;
  return block;
}

std::optional<std::string_view> TextInput::next_line() {
  const auto unread = [this] { return std::string_view(buffer_.data() + begin_, end_ - begin_); };
  std::size_t length = unread().find(line_end_);
  while (length == std::string_view::npos && end_ - begin_ <= limits_.line_bytes && refill()) {
    length = unread().find(line_end_);
  }
  if (begin_ == end_) return std::nullopt;
  std::string_view line = unread().substr(0, length);
  line_ended_ = length != std::string_view::npos;
  begin_ += line.size() + (line_ended_ ? 1 : 0);
  if (++line_number_ > limits_.lines) {
    throw Error(name_ + " has more than the limit of " + counted(limits_.lines, "line"));
  }
  if (line.size() > limits_.line_bytes) {
    throw Error(origin() + ": the line is longer than the limit of " +
                counted(static_cast<std::int64_t>(limits_.line_bytes), "byte"));
  }
  repeats_.see(line, name_);
  while (line.ends_with('\r')) line.remove_suffix(1);
  // On any line, since files get joined.
  while (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  return line;
}

}  // namespace sjp
