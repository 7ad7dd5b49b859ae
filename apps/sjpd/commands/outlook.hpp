#pragma once

#include "apps/sjpd/daemon/request_context.hpp"

namespace sjp {

/// One sentence on a pending job: why it waits, what is short, and where and when it should start.
[[nodiscard]] std::string outlook_of(const RequestContext& context, const Job& job);

}  // namespace sjp
