// The results of the commands that only read. A key ends with its unit, by which sjpctl shows it.
#pragma once

#include "apps/sjpd/daemon/request_context.hpp"
#include "io/answer/answer_json.hpp"
#include "io/control/protocol.hpp"

namespace sjp {

/// What the one who asks may see.
struct Viewer {
  /// Only this user's jobs.
  std::optional<std::uint32_t> only_uid;
  /// Of users and jobs.
  bool sees_names = false;
  /// Root or sjpd's own user. Others see no past warnings, which may speak of anyone's jobs.
  bool is_trusted = false;

  [[nodiscard]] bool sees(std::uint32_t uid) const { return !only_uid || *only_uid == uid; }
};

[[nodiscard]] Json status_view(const RequestContext& context, const Viewer& viewer);
[[nodiscard]] Json nodes_view(const RequestContext& context);
[[nodiscard]] Json table_view(const RequestContext& context);
[[nodiscard]] Json pins_view(const RequestContext& context, const Viewer& viewer);
[[nodiscard]] Json stats_view(const RequestContext& context);

/// The fields that every list of jobs has.
[[nodiscard]] Json job_view(const RequestContext& context, const Job& job, const Viewer& viewer);

}  // namespace sjp
