#pragma once

#include <cstdint>

namespace sjp::engine {

/// Quick, and good enough for the keys of a hash table.
template <class... Words>
[[nodiscard]] constexpr std::size_t hash_of(Words... words) {
  constexpr std::uint64_t odd_multiplier = 0x9e3779b97f4a7c15;
  std::uint64_t hash = 0;
  ((hash = (hash ^ static_cast<std::uint64_t>(words)) * odd_multiplier, hash ^= hash >> 32U), ...);
  return hash;
}

}  // namespace sjp::engine
