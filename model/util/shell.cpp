#include "model/util/shell.hpp"

#include <algorithm>
#include <cctype>

#include "model/util/strings.hpp"

namespace sjp {

std::string shell_word(const std::string& word) {
  const auto plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("%+,-./:=@_").find(letter) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return quoted + "'";
}

std::string shell_line(std::vector<std::string> words) {
  std::ranges::transform(words, words.begin(), shell_word);
  return join(words, " ");
}

}  // namespace sjp
