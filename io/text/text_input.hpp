// The one way in for every text file: a path or `-`, gzipped or not, in UTF-8 or UTF-16, with any
// line ends.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "io/text/repeats.hpp"

namespace sjp {

/// Past a limit, reading stops with an `Error`.
struct InputLimits {
  std::size_t line_bytes = std::size_t{4} << 20U;
  std::int64_t unpacked_bytes = std::int64_t{64} << 30U;
  std::int64_t lines = 200'000'000;
};

/// For files of settings, which are held whole.
inline constexpr InputLimits settings_limits = {.unpacked_bytes = std::int64_t{64} << 20U,
                                                .lines = 1'000'000};

/// Fills a buffer as far as it likes and returns how far: zero only at the end.
using ByteSource = std::function<std::size_t(char* buffer, std::size_t size)>;

/// The pieces that a function gives, until it gives none.
[[nodiscard]] ByteSource by_pieces(std::function<std::optional<std::string>()> next_piece);

/// Lines in UTF-8, without their ends or byte order marks.
class TextInput {
 public:
  /// The source gives UTF-8.
  TextInput(std::string name, ByteSource source, InputLimits limits = {});

  [[nodiscard]] static TextInput open(const std::string& path, InputLimits limits = {});
  /// The bytes are not gzipped, and must outlive the input.
  [[nodiscard]] static TextInput of_bytes(std::string name, std::string_view bytes,
                                          InputLimits limits = {});

  /// Valid until the next call.
  [[nodiscard]] std::optional<std::string_view> next_line();

  /// The start of what is still to come, and that much taken as it is: empty only at the end.
  [[nodiscard]] std::string_view peek();
  [[nodiscard]] std::string_view next_block();

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Of the last line given, counted from 1.
  [[nodiscard]] std::int64_t line_number() const { return line_number_; }
  /// `name:line`.
  [[nodiscard]] std::string origin() const;
  /// False if the input stopped before the last line given had ended.
  [[nodiscard]] bool line_ended() const { return line_ended_; }

 private:
  bool refill();

  std::string name_;
  ByteSource source_;
  InputLimits limits_;
  Repeats repeats_;
  std::string buffer_;
  /// The part of the buffer not yet given out.
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::int64_t bytes_read_ = 0;
  std::int64_t line_number_ = 0;
  char line_end_ = '\n';
  bool line_ended_ = true;
  bool exhausted_ = false;
};

}  // namespace sjp
