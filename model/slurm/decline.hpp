// Why the hook leaves a job to the site's own rule.
#pragma once

#include <cstdint>
#include <string_view>

namespace sjp {

/// Rule `declines`, and the two states in which the hook stands aside.
enum class Decline : std::uint8_t {
  none,
  not_batch,
  gpu,
  reservation,
  constraint,
  multi_node,
  no_memory,
  heterogeneous,
  cron,
  account,
  partition,
  no_table,
  stale,
  no_usable_node,
  no_partition_for_nodes,
  no_room,
  error,
  observe,
  disabled,
  site_rule,
};

/// As marks and `sjp.place()` spell it, such as `no room`.
[[nodiscard]] std::string_view to_string(Decline reason);
/// `none` for any other text.
[[nodiscard]] Decline parse_decline(std::string_view text);
/// Such as `no node open to it has room now`.
[[nodiscard]] std::string_view meaning_of(Decline reason);

}  // namespace sjp
