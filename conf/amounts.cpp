#include "conf/amounts.hpp"

#include <algorithm>
#include <cmath>

#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// A number that is not negative, times 1024 for each step of its unit along `KMGTP`.
std::optional<double> scaled(std::string_view text, int steps_without_unit) {
  constexpr std::string_view units = "KMGTPkmgtp";
  const std::size_t unit = text.empty() ? std::string_view::npos : units.find(text.back());
  const bool has_unit = unit != std::string_view::npos;
  const auto number = parse_number<double>(trim(text.substr(0, text.size() - (has_unit ? 1 : 0))));
  if (!number || !std::isfinite(*number) || *number < 0) return std::nullopt;
  return std::ldexp(*number, 10 * (has_unit ? static_cast<int>(unit % 5) + 1 : steps_without_unit));
}

/// Takes the text up to the next separator off the front.
std::string_view take_piece(std::string_view& text, char separator) {
  const std::string_view piece = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

std::string without_parentheses(std::string_view text) {
  std::string outside;
  while (!text.empty()) {
    outside += take_piece(text, '(');
    take_piece(text, ')');
  }
  return outside;
}

}  // namespace

std::optional<std::int32_t> parse_count(std::string_view text) {
  if (const auto plain = parse_number<std::int32_t>(text)) {
    return *plain >= 0 && *plain <= max_count ? plain : std::nullopt;
  }
  const auto count = scaled(text, 0);
  if (!count || *count > max_count) return std::nullopt;
  // Without a unit, `1.024` is a thousand and more in some countries, and a fraction is no count.
  const bool has_unit = text.back() > '9';
  const bool grouped = text.size() > 4 && text[text.size() - 4] == '.';
  if (!has_unit && (grouped || *count != std::floor(*count))) return std::nullopt;
  return static_cast<std::int32_t>(std::lround(*count));
}

std::optional<std::int64_t> parse_size_mb(std::string_view text) {
  if (text.ends_with("iB")) text.remove_suffix(2);
  if (text.size() > 2 && text[text.size() - 2] > '9' &&
      (text.back() == 'B' || text.back() == 'b')) {
    text.remove_suffix(1);
  }
  const auto bytes = scaled(text, 2);
  if (!bytes) return std::nullopt;
  const double mb = std::ceil(std::ldexp(*bytes, -20));
  return mb <= max_mem_mb ? std::optional(static_cast<std::int64_t>(mb)) : std::nullopt;
}

std::optional<TresText> parse_tres(std::string_view text) {
  constexpr std::string_view typed_gpu = "gres/gpu:";
  TresText tres;
  std::optional<std::int32_t> typed_gpus;
  while (!text.empty()) {
    std::string_view amount = take_piece(text, ',');
    const std::string_view name = trim(take_piece(amount, '='));
    amount = trim(amount);
    bool understood = !amount.empty();
    // slurmdbd's tables have numbers for names.
    if (equal_ignoring_case(name, "cpu") || name == "1") {
      understood = (tres.cpus = parse_count(amount)).has_value();
    } else if (equal_ignoring_case(name, "mem") || name == "2") {
      understood = (tres.mem_mb = parse_size_mb(amount)).has_value();
    } else if (equal_ignoring_case(name, "node") || name == "4") {
      understood = (tres.nodes = parse_count(amount)).has_value();
    } else if (equal_ignoring_case(name, "gres/gpu") || name == "gres:gpu" || name == "gpu") {
      understood = (tres.gpus = parse_count(amount)).has_value();
    } else if (equal_ignoring_case(name.substr(0, typed_gpu.size()), typed_gpu)) {
      const auto count = parse_count(amount);
      understood = count.has_value();
      typed_gpus = std::min(max_count, typed_gpus.value_or(0) + count.value_or(0));
    }
    if (!understood) return std::nullopt;
  }
  if (!tres.gpus) tres.gpus = typed_gpus;
  return tres;
}

std::optional<Gres> parse_gres(std::string_view text) {
  Gres gres;
  for (const std::string& item : split(lower_case(without_parentheses(text)))) {
    Names parts = split(trim(item), ':');
    // As sacct has shown a job's request.
    if (parts.size() > 1 && (parts[0] == "per_node" || parts[0] == "gres"))
      parts.erase(parts.begin());
    if (parts.empty()) return std::nullopt;
    if (parts.front() != "gpu") {
      gres.others.push_back(parts.front());
      continue;
    }
    // The last part is the count if it reads as one, and otherwise a type.
    const auto count = parse_count(parts.back());
    if (!count && parts.size() > 2 && parts.back() != "no_consume") return std::nullopt;
    gres.gpus = std::min(max_count, gres.gpus + count.value_or(1));
  }
  return gres;
}

}  // namespace sjp
