#pragma once

#include "apps/sjpd/daemon/configuration.hpp"
#include "model/util/error.hpp"

namespace sjp {

/// Runs until a signal, or until `--once` or `--undo` is done, and then ends the process at once:
/// a call to a hung controller may still be in flight. It throws only if it cannot start.
[[noreturn]] void run_service(const DaemonOptions& options);

}  // namespace sjp
