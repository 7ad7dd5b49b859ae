#include "io/terminal/csv.hpp"

#include "model/util/strings.hpp"

namespace sjp {

std::string csv_cell(std::string_view text) {
  std::string cell = printable(text);
  if (trim(cell).find_first_of("=+-@") == 0) cell.insert(0, "'");
  // Some spreadsheets split at semicolons, which would let a formula begin inside the text.
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  std::string in_quotes = "\"";
  for (const char letter : cell) in_quotes.append(letter == '"' ? 2 : 1, letter);
  return in_quotes + "\"";
}

}  // namespace sjp
