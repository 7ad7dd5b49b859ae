#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <boost/test/unit_test.hpp>
#include <future>

#include "io/control/client.hpp"
#include "io/control/server.hpp"
#include "tests/support/files.hpp"

using namespace sjp;
using namespace sjp::control;
using namespace std::chrono_literals;

namespace {

bool has(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

std::string refusal_of(std::string_view line) {
  try {
    (void)parse_call(line);
  } catch (const UsageError& error) {
    return error.what();
  }
  return "accepted";
}

/// A client that connects and says nothing.
class Idler {
 public:
  explicit Idler(const std::string& path) {
    sockaddr_un address{.sun_family = AF_UNIX};
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    BOOST_REQUIRE(connect(fd_, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0);
  }
  ~Idler() { close(fd_); }

  [[nodiscard]] bool is_hung_up_on() const {
    char byte = 0;
    return read(fd_, &byte, 1) == 0;
  }

 private:
  int fd_ = socket(AF_UNIX, SOCK_STREAM, 0);
};

struct Served {
  void serve(Bounds bounds = {}) {
    const auto answer = [this](const Call& call, const Peer& peer) {
      if (call.command == "fail") throw Error("it failed");
      if (call.command == "slow") slow_may_end.get_future().wait();
      return call.command + " for " + std::to_string(peer.uid) + (peer.trusted ? "!\n" : "?\n");
    };
    server.emplace(path, Service{answer, [](const Call& call) { return call.command == "quick"; }},
                   bounds);
    server->start();
  }
  [[nodiscard]] std::string ask(const std::string& command) const {
    return exchange(path, call_line({.command = command}), 60s);
  }

  test::TempDir folder;
  std::string path = socket_path(folder.path());
  std::promise<void> slow_may_end;
  std::optional<Server> server;
};

}  // namespace

BOOST_AUTO_TEST_CASE(a_call_survives_the_wire) {
  const Call call{.command = "place", .arguments = {"-c", "4", "a\nb\"c"}};
  BOOST_TEST((parse_call(call_line(call)) == call));
}

BOOST_AUTO_TEST_CASE(a_bad_call_is_refused_with_its_cause) {
  BOOST_TEST(has(refusal_of("status"), "not a JSON object"));
  BOOST_TEST(has(refusal_of(R"({"command":"status"})"), "version"));
  BOOST_TEST(has(refusal_of(R"({"protocol":2,"command":"status"})"), "protocol 1, not 2"));
  BOOST_TEST(has(refusal_of(R"({"protocol":1})"), "command"));
  BOOST_TEST(has(refusal_of(R"({"protocol":1,"command":"a","arguments":[1]})"), "strings"));
  BOOST_TEST(has(refusal_of(std::string(30000, '[')), "nested"));
  BOOST_TEST(has(refusal_of(call_line({"a", Names(max_arguments + 1)})), "more than 256"));
}

BOOST_FIXTURE_TEST_CASE(the_kernel_says_who_calls, Served) {
  serve();
  BOOST_TEST(ask("hello") == "hello for " + std::to_string(geteuid()) + "!");
}

BOOST_FIXTURE_TEST_CASE(errors_reach_the_caller, Served) {
  BOOST_CHECK_THROW((void)ask("hello"), NoDaemon);
  serve();
  BOOST_TEST(ask("fail") == R"({"protocol":1,"error":"it failed","kind":"failure"})");
  BOOST_TEST(has(exchange(path, std::string(max_call_bytes + 9, 'x'), 60s), "longer than"));
}

BOOST_FIXTURE_TEST_CASE(a_slow_call_holds_up_no_other, Served) {
  serve();
  BOOST_CHECK_THROW((void)exchange(path, call_line({.command = "slow"}), 50ms), Error);
  BOOST_TEST(has(ask("quick"), "quick for"));
  slow_may_end.set_value();
}

BOOST_FIXTURE_TEST_CASE(connections_are_bounded_in_number, Served) {
  serve({.patience = 60s, .trusted_connections = 1});
  const Idler idler(path);
  BOOST_TEST(has(ask("hello"), "too many requests"));
}

BOOST_FIXTURE_TEST_CASE(a_silent_client_is_dropped, Served) {
  serve({.patience = 50ms});
  BOOST_TEST(Idler(path).is_hung_up_on());
}
