// What sjpd answers on its socket.
#pragma once

#include "apps/sjpd/daemon/daemon.hpp"
#include "io/control/server.hpp"

namespace sjp {

[[nodiscard]] control::Service control_service(Daemon& daemon);

/// What came of an order, as a sentence or as JSON. Throws `Error` unless all of it was done.
[[nodiscard]] std::string result_text(const CommandResult& result, bool as_json);

}  // namespace sjp
