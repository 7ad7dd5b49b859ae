// Putting a row back together when values hold the delimiter.
#pragma once

#include "io/traces/table/layout.hpp"

namespace sjp::table {

enum class Alignment : std::uint8_t { certain, ambiguous, impossible };

/// Deals out pieces, which lie one after another in one text, so that each column gets a value of
/// its shape. It is `certain` if all ways to do so agree on the used columns, and `fields` is then
/// one of them. With `open_ended`, pieces may be left over at the end.
[[nodiscard]] Alignment realign(const Layout& layout, const Fields& pieces, bool open_ended,
                                Fields& fields);

[[nodiscard]] bool has_shape(Shape shape, std::string_view value);

/// A piece that is a whole stamp belongs to a column of its own, and never to a user's text. That
/// keeps a broken row from swallowing its neighbour.
[[nodiscard]] bool is_stamp(std::string_view piece);

}  // namespace sjp::table
