#include "io/control/server.hpp"

#include <sys/stat.h>

#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <set>

#include "io/socket/port.hpp"
#include "model/util/error.hpp"

namespace sjp::control {
namespace {

namespace asio = boost::asio;
using Local = asio::local::stream_protocol;

struct Connection : TimedSocket<Local> {
  using TimedSocket::TimedSocket;

  Peer peer;
  /// The call, and then the reply.
  std::string text;
};

using Link = std::shared_ptr<Connection>;

std::optional<Peer> peer_of(Local::socket& socket) {
  ucred credentials{};
  socklen_t size = sizeof credentials;
  if (getsockopt(socket.native_handle(), SOL_SOCKET, SO_PEERCRED, &credentials, &size) != 0) {
    return std::nullopt;
  }
  return Peer{.uid = credentials.uid,
              .trusted = credentials.uid == 0 || credentials.uid == geteuid()};
}

}  // namespace

/// All but `answer` runs on the socket's one thread.
class Server::Listener {
 public:
  Listener(const std::string& path, Service service, Bounds bounds)
      : path_(path),
        service_(std::move(service)),
        bounds_(bounds),
        port_(path, [&path](asio::io_context&) {
          unlink(path.c_str());
          return Local::endpoint(path);
        }) {
    chmod(path.c_str(), 0666);
  }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() {
    unlink(path_.c_str());
    port_.stop();
  }

  void start() {
    port_.start(
        [this](Local::socket socket) { admit(std::make_shared<Connection>(std::move(socket))); });
  }

 private:
  [[nodiscard]] bool has_place_for(const Peer& peer) const {
    if (peer.trusted) return trusted_open_ < bounds_.trusted_connections;
    return std::ssize(untrusted_open_) < bounds_.untrusted_connections &&
           std::cmp_less(untrusted_open_.count(peer.uid), bounds_.connections_per_user);
  }

  void admit(const Link& link) {
    const std::optional<Peer> peer = peer_of(link->socket);
    if (!peer) return;
    if (!has_place_for(*peer)) {
      const std::string line = error_line(Error("sjpd has too many requests at once; try again"));
      send(link->socket.native_handle(), line.data(), line.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      return;
    }
    link->peer = *peer;
    if (peer->trusted) {
      ++trusted_open_;
    } else {
      untrusted_open_.insert(peer->uid);
    }
    read(link);
  }

  void finish(const Link& link) {
    link->deadline.cancel();
    if (link->peer.trusted) {
      --trusted_open_;
    } else {
      untrusted_open_.erase(untrusted_open_.find(link->peer.uid));
    }
  }

  void read(const Link& link) {
    start_deadline(link, bounds_.patience);
    asio::async_read_until(link->socket, asio::dynamic_buffer(link->text, max_call_bytes + 1), '\n',
                           [this, link](ErrorCode error, std::size_t size) {
                             link->deadline.cancel();
                             if (!error) link->text.resize(size - 1);
                             dispatch(link);
                           });
  }

  void dispatch(const Link& link) {
    Call call;
    try {
      call = parse_call(link->text);
    } catch (const std::exception& error) {
      return write(link, error_line(error));
    }
    if (service_.is_quick(call)) return write(link, answer(call, link->peer));
    asio::post(link->peer.trusted ? trusted_workers_ : untrusted_workers_, [this, link, call] {
      asio::post(port_.context(), [this, link, line = answer(call, link->peer)]() mutable {
        write(link, std::move(line));
      });
    });
  }

  [[nodiscard]] std::string answer(const Call& call, const Peer& peer) const {
    try {
      return service_.answer(call, peer);
    } catch (const std::exception& error) {
      return error_line(error);
    }
  }

  void write(const Link& link, std::string line) {
    link->text = std::move(line);
    start_deadline(link, bounds_.patience);
    asio::async_write(link->socket, asio::buffer(link->text),
                      [this, link](ErrorCode, std::size_t) { finish(link); });
  }

  std::string path_;
  Service service_;
  Bounds bounds_;
  std::int32_t trusted_open_ = 0;
  std::multiset<std::uint32_t> untrusted_open_;

  // The workers hold connections, so they must be destroyed before the port.
  Port<Local> port_;
  asio::thread_pool trusted_workers_{3};
  asio::thread_pool untrusted_workers_{1};
};

Server::Server(const std::string& path, Service service, Bounds bounds)
    : listener_(std::make_unique<Listener>(path, std::move(service), bounds)) {}

Server::~Server() = default;

void Server::start() { listener_->start(); }

}  // namespace sjp::control
