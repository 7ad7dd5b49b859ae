// The moments that pages have been shown. A page has only a part of the cluster, so one that is
// frozen comes back to its moment for another order, filter or job.
#pragma once

#include <chrono>
#include <list>

#include "apps/sjpd/daemon/request_context.hpp"

namespace sjp {

class Moments {
 public:
  using Instant = std::chrono::steady_clock::time_point;

  /// Returns the moment's name, which no other run of sjpd gives.
  std::string keep(const RequestContext& context, Instant now);

  /// Keeps it for as long as it is asked for. Throws `Error` if it has been dropped.
  [[nodiscard]] const RequestContext& frozen(const std::string& name, Instant now);

  /// An old moment shares nothing with the present one, so it costs a whole queue's memory.
  void drop_unwanted(Instant now);

 private:
  struct Moment {
    std::string name;
    RequestContext context;
    Instant wanted_until;
  };

  // In both, the one that was last asked for comes first.
  std::list<Moment> shown_;
  std::list<Moment> frozen_;
  std::int64_t count_ = 0;
};

}  // namespace sjp
