// Commands that are printed for a person to paste.
#pragma once

#include <string>
#include <vector>

namespace sjp {

/// In quotes, unless a shell would read it as it is.
[[nodiscard]] std::string shell_word(const std::string& word);
[[nodiscard]] std::string shell_line(std::vector<std::string> words);

}  // namespace sjp
