#pragma once

#include "apps/sjpd/daemon/request_context.hpp"

namespace sjp {

/// In Prometheus's text format. docs/operations.md lists them.
[[nodiscard]] std::string metrics_text(const RequestContext& context);

}  // namespace sjp
