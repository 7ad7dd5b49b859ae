#include "io/http/address.hpp"

#include <arpa/inet.h>

#include <algorithm>

#include "model/util/error.hpp"
#include "model/util/strings.hpp"

namespace sjp::http {
namespace {

std::string_view without_brackets(std::string_view host) {
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  return bracketed ? host.substr(1, host.size() - 2) : host;
}

bool is_ip_address(const std::string& host) {
  in6_addr bytes{};
  return inet_pton(AF_INET, host.c_str(), &bytes) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &bytes) == 1;
}

std::string unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    std::uint8_t byte = 0;
    const std::string_view digits = text.substr(at + 1, 2);
    if (text[at] == '%' && digits.size() == 2 &&
        std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end()) {
      plain += static_cast<char>(byte);
      at += 2;
    } else {
      plain += text[at] == '+' ? ' ' : text[at];
    }
  }
  return plain;
}

}  // namespace

Address parse_address(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  const bool port_only = colon == std::string_view::npos;
  const auto port = parse_number<std::uint16_t>(port_only ? text : text.substr(colon + 1));
  if (!port) {
    throw UsageError("'" + printable(text) + "' is not HOST:PORT, such as 127.0.0.1:9464");
  }
  const std::string_view host = port_only ? "" : without_brackets(text.substr(0, colon));
  return {.host = std::string(host.empty() ? "127.0.0.1" : host), .port = *port};
}

std::string to_string(const Address& address) {
  const bool is_ipv6 = address.host.find(':') != std::string::npos;
  return (is_ipv6 ? "[" + address.host + "]" : address.host) + ":" + std::to_string(address.port);
}

bool is_our_host(std::string_view header, const Names& names) {
  if (!header.ends_with(']')) header = header.substr(0, header.rfind(':'));
  const std::string host(without_brackets(header));
  const auto is_host = [&](std::string_view name) { return equal_ignoring_case(name, host); };
  return is_ip_address(host) || is_host("localhost") || std::ranges::any_of(names, is_host);
}

std::string Target::parameter(const std::string& name) const {
  const auto found = query.find(name);
  return found == query.end() ? "" : found->second;
}

Target parse_target(std::string_view text) {
  const std::size_t mark = text.find('?');
  Target target{.path = std::string(text.substr(0, mark))};
  if (mark == std::string_view::npos) return target;
  for (const std::string& pair : split(text.substr(mark + 1), '&')) {
    const std::size_t equals = pair.find('=');
    target.query[unescaped(pair.substr(0, equals))] =
        equals == std::string::npos ? "" : unescaped(pair.substr(equals + 1));
  }
  return target;
}

}  // namespace sjp::http
