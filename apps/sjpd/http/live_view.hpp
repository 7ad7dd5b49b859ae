// The data of the live view. Whatever the cluster's size, only a page of it is sent in detail.
#pragma once

#include "apps/sjpd/commands/views.hpp"

namespace sjp {

/// An empty text filters nothing.
struct ViewFilter {
  std::string partition;
  std::string account;
  std::string user;
  /// A part of a node's name, or a host range, in any letter case.
  std::string node;
  bool most_stranded_first = false;
  /// Any position on the page wanted, among the nodes that pass.
  std::size_t first = 0;

  [[nodiscard]] bool is_by_owner() const { return !account.empty() || !user.empty(); }
  [[nodiscard]] bool is_by_place() const { return !partition.empty() || !node.empty(); }
};

/// A filter that cannot be applied is left out, and `refused` has its name and the reason.
[[nodiscard]] Json live_view(const RequestContext& context, ViewFilter filter,
                             const Viewer& viewer);

/// The last day's samples, as means over five minutes.
[[nodiscard]] Json trend_view(const RequestContext& context);

}  // namespace sjp
