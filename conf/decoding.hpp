#pragma once

#include "conf/text_input.hpp"

namespace sjp {

/// The same bytes, unpacked if they are gzipped and in UTF-8 if they are UTF-16. Other packed and
/// binary forms are refused by name. Errors do not name the file.
[[nodiscard]] ByteSource decoded(ByteSource source);

}  // namespace sjp
