// sjpd's Unix socket. Anyone may connect; the kernel says who did.
#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "io/control/protocol.hpp"

namespace sjp::control {

struct Peer {
  std::uint32_t uid = 0;
  /// Root or the daemon's own user, who alone may change things and see others' jobs.
  bool trusted = false;
};

struct Service {
  /// Gives the line to send back. What it throws is sent as an error. Several run at once.
  std::function<std::string(const Call&, const Peer&)> answer;
  /// Calls so cheap that they are answered at once, ahead of all that wait for a worker.
  std::function<bool(const Call&)> is_quick;
};

struct Bounds {
  /// To send a call, and again to take the reply.
  std::chrono::milliseconds patience{5000};
  std::int32_t connections_per_user = 8;
  /// Of all other users together, who thus cannot crowd out the trusted.
  std::int32_t untrusted_connections = 64;
  std::int32_t trusted_connections = 64;
};

class Server {
 public:
  /// Replaces whatever is at `path`, so the caller must hold the folder's lock.
  Server(const std::string& path, Service service, Bounds bounds = {});
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  /// Serves on threads of its own until it is destroyed. Calls made before this wait.
  void start();

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace sjp::control
