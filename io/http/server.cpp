#include "io/http/server.hpp"

#include <boost/asio/ip/host_name.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include "io/socket/port.hpp"

namespace sjp::http {
namespace {

namespace asio = boost::asio;
namespace wire = boost::beast::http;
using Tcp = asio::ip::tcp;

struct Connection : TimedSocket<Tcp> {
  using TimedSocket::TimedSocket;

  boost::beast::flat_buffer buffer;
  wire::request_parser<wire::empty_body> parser;
  wire::response<wire::string_body> reply;
};

using Link = std::shared_ptr<Connection>;

Response refusal(wire::status status, const std::string& why) {
  return {.status = static_cast<unsigned>(status), .body = why + "\n"};
}

}  // namespace

class Server::Listener {
 public:
  Listener(const Address& address, Names hosts, Handler handler, Bounds bounds)
      : hosts_(std::move(hosts)),
        handler_(std::move(handler)),
        bounds_(bounds),
        port_(to_string(address), [&address](asio::io_context& context) {
          return Tcp::resolver(context)
              .resolve(address.host, std::to_string(address.port), Tcp::resolver::numeric_service)
              .begin()
              ->endpoint();
        }) {
    const std::string machine = asio::ip::host_name();
    hosts_.insert(hosts_.end(), {address.host, machine, machine.substr(0, machine.find('.'))});
    port_.start([this](Tcp::socket socket) {
      if (open_ < bounds_.connections) read(std::make_shared<Connection>(std::move(socket)));
    });
  }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() { port_.stop(); }

  [[nodiscard]] std::uint16_t port() const { return port_.endpoint().port(); }

 private:
  void read(const Link& link) {
    ++open_;
    start_deadline(link, bounds_.patience);
    link->parser.header_limit(bounds_.header_bytes);
    wire::async_read_header(
        link->socket, link->buffer, link->parser, [this, link](ErrorCode error, std::size_t) {
          write(link, error ? refusal(wire::status::bad_request, "bad request: " + error.message())
                            : answer(link->parser.get()));
        });
  }

  [[nodiscard]] Response answer(const wire::request<wire::empty_body>& request) const {
    if (!is_our_host(request[wire::field::host], hosts_)) {
      return refusal(wire::status::misdirected_request,
                     "sjpd does not answer to this host name; start it with --allow-host NAME");
    }
    if (request.method() != wire::verb::get && request.method() != wire::verb::head) {
      return refusal(wire::status::method_not_allowed, "this server is read-only");
    }
    try {
      return handler_(parse_target(request.target()));
    } catch (const std::exception& error) {
      return refusal(wire::status::internal_server_error, error.what());
    }
  }

  void write(const Link& link, Response response) {
    auto& reply = link->reply;
    reply.result(response.status);
    reply.keep_alive(false);
    reply.set(wire::field::content_type, response.content_type);
    reply.set(wire::field::allow, "GET, HEAD");
    reply.set(wire::field::cache_control, "no-store");
    reply.set("X-Content-Type-Options", "nosniff");
    reply.set("Content-Security-Policy",
              "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'");
    reply.content_length(response.body.size());
    if (link->parser.get().method() != wire::verb::head) reply.body() = std::move(response.body);
    wire::async_write(link->socket, reply, [this, link](ErrorCode, std::size_t) {
      link->deadline.cancel();
      --open_;
    });
  }

  Names hosts_;
  Handler handler_;
  Bounds bounds_;
  std::int32_t open_ = 0;
  Port<Tcp> port_;
};

Server::Server(const Address& address, Names hosts, Handler handler, Bounds bounds)
    : address_(address),
      listener_(std::make_unique<Listener>(address, std::move(hosts), std::move(handler), bounds)) {
  address_.port = listener_->port();
}

Server::~Server() = default;

}  // namespace sjp::http
