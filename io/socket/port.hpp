// What sjpd's two servers share: a listening socket with a thread, and connections with a deadline.
#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <functional>
#include <thread>

#include "model/util/error.hpp"

namespace sjp {

using ErrorCode = boost::system::error_code;

template <class Protocol>
struct TimedSocket {
  explicit TimedSocket(typename Protocol::socket accepted)
      : socket(std::move(accepted)), deadline(socket.get_executor()) {}

  typename Protocol::socket socket;
  boost::asio::steady_timer deadline;
};

/// Unless the deadline is cancelled in time, what is being read or written fails.
void start_deadline(const auto& link, std::chrono::milliseconds patience) {
  link->deadline.expires_after(patience);
  link->deadline.async_wait([link](ErrorCode error) {
    if (!error) shutdown(link->socket.native_handle(), SHUT_RDWR);
  });
}

/// Its owner calls `stop` before it destroys anything that the handlers use.
template <class Protocol>
class Port {
 public:
  using Socket = typename Protocol::socket;

  /// Listens where `find` says. `name` is that place in an error.
  Port(const std::string& name, const auto& find) {
    try {
      acceptor_ = typename Protocol::acceptor(context_, find(context_));
    } catch (const boost::system::system_error& error) {
      throw Error("cannot listen on " + name + ": " + error.code().message());
    }
  }

  void start(std::function<void(Socket)> admit) {
    admit_ = std::move(admit);
    accept();
    thread_ = std::thread([this] { context_.run(); });
  }

  void stop() {
    context_.stop();
    if (thread_.joinable()) thread_.join();
  }

  [[nodiscard]] boost::asio::io_context& context() { return context_; }
  [[nodiscard]] auto endpoint() const { return acceptor_.local_endpoint(); }

 private:
  void accept() {
    acceptor_.async_accept([this](ErrorCode error, Socket socket) {
      if (error) {
        // Out of descriptors, most likely: trying again at once would spin.
        pause_.expires_after(std::chrono::milliseconds(100));
        pause_.async_wait([this](ErrorCode) { accept(); });
        return;
      }
      admit_(std::move(socket));
      accept();
    });
  }

  std::function<void(Socket)> admit_;
  boost::asio::io_context context_{1};
  typename Protocol::acceptor acceptor_{context_};
  boost::asio::steady_timer pause_{context_};
  std::thread thread_;
};

}  // namespace sjp
