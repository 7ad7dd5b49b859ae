#include "model/slurm/hostlist.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::size_t max_digits = 18;

/// Numbers from `first` to `last`, padded with zeros to `width`.
struct Range {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::size_t width = 0;
};

Range parse_range(std::string_view text) {
  const std::size_t dash = text.find('-');
  const std::string_view low = text.substr(0, dash);
  const std::string_view high = dash == std::string_view::npos ? low : text.substr(dash + 1);
  const auto first = parse_number<std::uint64_t>(low);
  const auto last = parse_number<std::uint64_t>(high);
  if (!first || !last || low.size() > max_digits || high.size() > max_digits) {
    throw Error(quoted_text(text) + " is not a number or a range of numbers");
  }
  if (*first > *last) throw Error("the range " + quoted_text(text) + " runs backwards");
  return {*first, *last, low.size()};
}

[[noreturn]] void refuse_size(std::size_t limit) {
  throw Error("it stands for more than " + std::to_string(limit) + " names");
}

/// Each of the stems followed by each number of a bracket's contents.
Names multiply(const Names& stems, std::string_view bracket, std::size_t room, std::size_t limit) {
  std::vector<Range> ranges;
  std::uint64_t count = 0;
  for (const std::string& piece : split(bracket)) {
    ranges.push_back(parse_range(trim(piece)));
    count += ranges.back().last - ranges.back().first + 1;
    if (count > room / stems.size()) refuse_size(limit);
  }
  if (ranges.empty()) throw Error("a pair of brackets is empty");
  Names names;
  names.reserve(stems.size() * count);
  for (const std::string& stem : stems) {
    for (const Range& range : ranges) {
      for (std::uint64_t number = range.first; number <= range.last; ++number) {
        names.push_back(fmt::format("{}{:0{}}", stem, number, range.width));
      }
    }
  }
  return names;
}

void check_length(std::size_t bytes) {
  if (bytes > max_host_name_bytes) {
    throw Error("a name is longer than " + std::to_string(max_host_name_bytes) + " bytes");
  }
}

/// Expands the pattern that the text begins with, and returns what follows it.
std::string_view expand_one(std::string_view text, Names& hosts, std::size_t limit) {
  const std::size_t room = limit - hosts.size();
  if (room == 0) refuse_size(limit);
  Names names = {""};
  while (true) {
    const std::size_t stop = std::min(text.find_first_of("[], \t\r\n"), text.size());
    check_length(names.back().size() + stop);
    for (std::string& name : names) name += text.substr(0, stop);
    text.remove_prefix(stop);
    if (text.starts_with(']')) throw Error("a ] has no [");
    if (!text.starts_with('[')) break;
    const std::size_t close = text.find(']');
    if (close == std::string_view::npos) throw Error("a [ has no ]");
    names = multiply(names, text.substr(1, close - 1), room, limit);
    text.remove_prefix(close + 1);
  }
  for (std::string& name : names) {
    check_length(name.size());
    hosts.push_back(std::move(name));
  }
  return text;
}

struct NumberedName {
  std::string_view stem;
  /// Empty if the name does not end with a number.
  std::string_view suffix;
  std::uint64_t number = 0;
};

NumberedName split_number(std::string_view name) {
  const std::size_t stem_size = name.find_last_not_of(digits) + 1;
  const std::string_view suffix = name.substr(stem_size);
  if (suffix.empty() || suffix.size() > max_digits) return {.stem = name};
  return {name.substr(0, stem_size), suffix, *parse_number<std::uint64_t>(suffix)};
}

/// `1-3,7` for names that share a stem.
std::string ranges_text(const std::vector<NumberedName>& group) {
  Names pieces;
  for (std::size_t first = 0, last = 0; first < group.size(); first = ++last) {
    const std::size_t width = group[first].suffix.size();
    while (last + 1 < group.size() &&
           group[last + 1].suffix == fmt::format("{:0{}}", group[last].number + 1, width)) {
      ++last;
    }
    pieces.emplace_back(group[first].suffix);
    if (last > first) pieces.back().append("-").append(group[last].suffix);
  }
  return join(pieces);
}

}  // namespace

Names expand_hostlist(std::string_view text, std::size_t limit) {
  constexpr std::string_view separators = ", \t\r\n";
  Names hosts;
  try {
    std::string_view rest = text;
    for (std::size_t start = 0;
         (start = rest.find_first_not_of(separators)) != std::string_view::npos;) {
      rest = expand_one(rest.substr(start), hosts, limit);
    }
  } catch (const Error& error) {
    throw Error("host list " + quoted_text(text) + ": " + error.what());
  }
  return hosts;
}

std::optional<Names> try_expand_hostlist(std::string_view text, std::size_t limit) {
  try {
    return expand_hostlist(text, limit);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string compress_hostlist(const Names& hosts) {
  Names pieces;
  for (std::size_t next = 0; next < hosts.size();) {
    std::vector<NumberedName> group = {split_number(hosts[next++])};
    for (; next < hosts.size() && !group.front().suffix.empty(); ++next) {
      const NumberedName name = split_number(hosts[next]);
      if (name.suffix.empty() || name.stem != group.front().stem) break;
      group.push_back(name);
    }
    pieces.push_back(group.size() == 1
                         ? hosts[next - 1]
                         : std::string(group.front().stem) + "[" + ranges_text(group) + "]");
  }
  return join(pieces);
}

}  // namespace sjp
