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

  [[nodiscard]] bool narrows() const { return !(partition + account + user + node).empty(); }
};

[[nodiscard]] Json live_view(const RequestContext& context, const ViewFilter& filter,
                             const Viewer& viewer);

/// The last day's samples, as means over five minutes.
[[nodiscard]] Json trend_view(const RequestContext& context);

}  // namespace sjp
