// A read-only HTTP server: GET and HEAD, one request to a connection.
#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "io/http/address.hpp"

namespace sjp::http {

struct Response {
  unsigned status = 200;
  std::string content_type = "text/plain; charset=utf-8";
  std::string body;
};

/// Called for one request at a time. What it throws is sent with status 500.
using Handler = std::function<Response(const Target&)>;

struct Bounds {
  /// From the connection to the reply's last byte.
  std::chrono::milliseconds patience{15000};
  std::uint32_t header_bytes = 8192;
  std::int32_t connections = 64;
};

/// Serves on a thread of its own until it is destroyed.
class Server {
 public:
  /// Answers to IP addresses, `localhost`, the host listened on, this machine's name, and `hosts`.
  Server(const Address& address, Names hosts, Handler handler, Bounds bounds = {});
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  /// With the port that the kernel chose.
  [[nodiscard]] const Address& address() const { return address_; }

 private:
  class Listener;
  Address address_;
  std::unique_ptr<Listener> listener_;
};

}  // namespace sjp::http
