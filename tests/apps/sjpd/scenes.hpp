#pragma once

#include "apps/sjpd/daemon/request_context.hpp"
#include "model/daemon/queue_diff.hpp"
#include "tests/support/rack.hpp"

namespace sjp::test {

/// A daemon that has just read the rack.
[[nodiscard]] inline RequestContext context_of(const Rack& rack) {
  Settings settings = rack.settings;
  settings.general.database = "/nonexistent/sjp.db";
  Status status{.settings = std::make_shared<Settings>(settings),
                .snapshot = rack.snapshot(),
                .table = rack.table()};
  status.sample = sample_of(status.snapshot, status.table);
  status.causes = std::make_shared<const QueueCauses>(causes_of(status.snapshot));
  return {.status = status, .now = rack.now};
}

}  // namespace sjp::test
