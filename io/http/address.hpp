// The text around an HTTP request: where to listen, whom to answer, and what was asked.
#pragma once

#include <map>

#include "model/slurm/cluster.hpp"

namespace sjp::http {

struct Address {
  std::string host;
  /// Zero lets the kernel choose.
  std::uint16_t port = 0;

  bool operator==(const Address&) const = default;
};

/// `HOST:PORT` or `[IPV6]:PORT`. `PORT` and `:PORT` mean loopback.
[[nodiscard]] Address parse_address(std::string_view text);
[[nodiscard]] std::string to_string(const Address& address);

/// Whether a `Host` header is an IP address, `localhost` or one of `names`. Any other name may be
/// a foreign page's own, pointed at us to read the view through a visitor's browser.
[[nodiscard]] bool is_our_host(std::string_view header, const Names& names);

struct Target {
  std::string path;
  std::map<std::string, std::string> query;

  /// Empty if it is absent.
  [[nodiscard]] std::string parameter(const std::string& name) const;
};

[[nodiscard]] Target parse_target(std::string_view text);

}  // namespace sjp::http
