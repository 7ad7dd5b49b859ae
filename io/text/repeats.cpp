#include "io/text/repeats.hpp"

#include <utility>

#include "model/util/error.hpp"
#include "model/util/format.hpp"

namespace sjp {

void Repeats::see(std::string_view line, const std::string& name) {
  constexpr std::int64_t most_repeats = 250'000;
  constexpr std::int64_t most_for_each_other = 50;
  constexpr std::size_t remembered = 1 << 16;
  // A short file is spared the table.
  constexpr std::int64_t short_file = 1000;
  if (++lines_ <= short_file) return;
  recent_.resize(remembered);
  const std::size_t hash = std::hash<std::string_view>()(line);
  if (std::exchange(recent_[hash % remembered], hash) != hash) return;
  ++repeats_;
  if (repeats_ <= most_repeats || repeats_ <= most_for_each_other * (lines_ - repeats_)) return;
  throw Error(name + " says the same over and over: it has more than the limit of " +
              counted(most_repeats, "repeated line") + ", and hardly any others");
}

}  // namespace sjp
