#include <arpa/inet.h>
#include <unistd.h>

#include <array>
#include <boost/test/unit_test.hpp>

#include "io/http/server.hpp"
#include "model/util/error.hpp"

using namespace sjp;
using namespace sjp::http;

namespace {

Response echo(const Target& target) {
  if (target.path == "/fail") throw Error("it failed");
  return {.body = target.path + " " + target.parameter("q")};
}

/// All that the server sends before it closes.
std::string reply_to(const Server& server, const std::string& request) {
  const int fd = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address{AF_INET, htons(server.address().port), {htonl(INADDR_LOOPBACK)}};
  BOOST_REQUIRE(connect(fd, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0);
  send(fd, request.data(), request.size(), MSG_NOSIGNAL);
  std::string reply;
  std::array<char, 4096> block{};
  for (ssize_t size = 0; (size = read(fd, block.data(), block.size())) > 0;) {
    reply.append(block.data(), static_cast<std::size_t>(size));
  }
  close(fd);
  return reply;
}

struct Served {
  [[nodiscard]] std::string ask(const std::string& start, const std::string& host = "localhost") {
    return reply_to(server, start + " HTTP/1.1\r\nHost: " + host + "\r\n\r\n");
  }

  Server server{parse_address("0"), {"ctl.example"}, echo};
};

}  // namespace

BOOST_AUTO_TEST_CASE(an_address_without_a_host_is_loopback) {
  BOOST_TEST(to_string(parse_address("9464")) == "127.0.0.1:9464");
  BOOST_TEST(to_string(parse_address(":9464")) == "127.0.0.1:9464");
  BOOST_TEST(parse_address("[::1]:80").host == "::1");
  for (const char* text : {"", "host", "host:", "host:65536"}) {
    BOOST_CHECK_THROW((void)parse_address(text), UsageError);
  }
}

BOOST_FIXTURE_TEST_CASE(a_get_reaches_the_handler_decoded, Served) {
  BOOST_TEST(ask("GET /a?q=x%26y+z%&r").ends_with("\r\n\r\n/a x&y z%"));
  BOOST_TEST(ask("HEAD /a").ends_with("\r\n\r\n"));
  BOOST_TEST(ask("GET /fail").starts_with("HTTP/1.1 500"));
}

BOOST_FIXTURE_TEST_CASE(only_our_own_names_are_answered, Served) {
  for (const char* host : {"127.0.0.1:9", "[::1]", "[::1]:9", "LOCALHOST", "ctl.example:9"}) {
    BOOST_TEST(ask("GET /", host).starts_with("HTTP/1.1 200"), host);
  }
  for (const char* host : {"", "other.example", "localhost.other.example"}) {
    BOOST_TEST(ask("GET /", host).starts_with("HTTP/1.1 421"), host);
  }
}

BOOST_FIXTURE_TEST_CASE(writes_and_oversized_requests_are_refused, Served) {
  BOOST_TEST(ask("POST /").starts_with("HTTP/1.1 405"));
  BOOST_TEST(ask("GET /" + std::string(9000, 'x')).starts_with("HTTP/1.1 400"));
}

BOOST_FIXTURE_TEST_CASE(a_port_in_use_is_named, Served) {
  BOOST_CHECK_THROW(Server(server.address(), {}, echo), Error);
}

BOOST_AUTO_TEST_CASE(a_silent_client_is_dropped) {
  const Server server(parse_address("0"), {}, echo, {.patience = std::chrono::milliseconds(50)});
  BOOST_TEST(reply_to(server, "GET /").empty());
}
