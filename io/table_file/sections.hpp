// The two sections of a table file, and the checks that make one safe to decide on.
#pragma once

#include "model/room/table.hpp"

namespace sjp {

[[nodiscard]] std::uint64_t checksum_of(std::string_view bytes);

/// Differs between builds whose sections differ in their fields.
[[nodiscard]] std::uint64_t sections_layout();

[[nodiscard]] std::string encode_site(const Site& site);
[[nodiscard]] std::string encode_load(const Load& load);

/// Each takes any bytes, and throws `Error` unless every index, length and amount is in range.
[[nodiscard]] std::shared_ptr<const Site> decode_site(std::string_view bytes);
/// It reuses the memory of a `spare` that nothing else refers to.
[[nodiscard]] std::shared_ptr<Load> decode_load(std::string_view bytes, const Site& site,
                                                std::shared_ptr<Load> spare = nullptr);

}  // namespace sjp
