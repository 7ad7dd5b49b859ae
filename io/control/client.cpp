#include "io/control/client.hpp"

#include <boost/asio/basic_socket_iostream.hpp>
#include <boost/asio/local/stream_protocol.hpp>

#include "model/util/strings.hpp"

namespace sjp::control {

std::string exchange(const std::string& socket_path, std::string_view line,
                     std::chrono::milliseconds patience) {
  namespace error = boost::asio::error;
  using Local = boost::asio::local::stream_protocol;

  if (socket_path.size() >= sizeof(sockaddr_un::sun_path)) {
    throw Error(socket_path + " is too long a path for a socket; shorten state_dir");
  }
  Local::iostream stream;
  stream.expires_after(patience);
  stream.connect(Local::endpoint(socket_path));
  if (stream.error() == error::connection_refused ||
      stream.error() == boost::system::errc::no_such_file_or_directory) {
    throw NoDaemon("sjpd is not running: nothing listens on " + socket_path);
  }
  if (!stream) throw Error("cannot reach sjpd at " + socket_path + ": " + stream.error().message());

  // A daemon that turns us away closes early, and its reason is there to read all the same.
  stream << line << std::flush;
  stream.clear();
  std::string reply;
  std::getline(stream, reply);
  if (stream.error() == error::timed_out) {
    throw Error("sjpd did not answer within " +
                duration_text(std::chrono::duration<double>(patience).count()));
  }
  if (reply.empty()) throw Error("sjpd closed the connection without an answer");
  return reply;
}

}  // namespace sjp::control
