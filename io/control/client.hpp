#pragma once

#include <chrono>

#include "io/control/protocol.hpp"
#include "model/util/error.hpp"

namespace sjp::control {

/// Nothing listens on the socket.
class NoDaemon : public Error {
 public:
  using Error::Error;
};

/// Sends one line and returns the reply's.
[[nodiscard]] std::string exchange(const std::string& socket_path, std::string_view line,
                                   std::chrono::milliseconds patience);

}  // namespace sjp::control
