// From the bytes of a file to UTF-8. Errors in reading do not name the file.
#pragma once

#include "io/text/text_input.hpp"

namespace sjp {

/// The bytes of a file, or of standard input for `-`, unpacked if they are gzipped.
[[nodiscard]] ByteSource unpacked(const std::string& path);

/// The same text, in UTF-8 if it is UTF-16. Binary data is refused. Stray bytes that are not UTF-8
/// pass, as jobs' names hold them. The source must fill each buffer but the last.
[[nodiscard]] ByteSource decoded(ByteSource source);

}  // namespace sjp
