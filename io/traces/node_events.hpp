// Reading `sacctmgr -P show reservation` and `show event`.
#pragma once

#include "io/text/text_input.hpp"
#include "io/traces/table/time_zone.hpp"
#include "model/study/node_events.hpp"

namespace sjp {

/// For `format=`.
inline constexpr std::string_view reservation_format = "Name,TimeStart,TimeEnd,TRES,NodeNames";
inline constexpr std::string_view event_format = "NodeName,TimeStart,TimeEnd,State";

/// Without those that hold no node.
[[nodiscard]] std::vector<NodeEvent> read_reservations(TextInput input, const TimeZone& zone,
                                                       Names& warnings);
/// The times at which nodes were down or drained.
[[nodiscard]] std::vector<NodeEvent> read_outages(TextInput input, const TimeZone& zone,
                                                  Names& warnings);

}  // namespace sjp
