#include "io/terminal/command.hpp"

#include <fmt/core.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/read.hpp>
#include <boost/version.hpp>
#include <mutex>

#if BOOST_VERSION >= 108800
#include <boost/process/v1.hpp>
namespace process = boost::process::v1;
#else
#include <boost/process.hpp>
namespace process = boost::process;
#endif

#include "model/util/error.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

namespace asio = boost::asio;

constexpr std::uint64_t max_output_bytes = std::uint64_t{4} << 30U;

/// Boost's pipes stay open across an exec, so a program that another thread started meanwhile
/// would keep ours from ending.
std::mutex start_mutex;

process::environment environment_with(const Names& changes) {
  process::environment environment = boost::this_process::environment();
  for (const std::string& change : changes) {
    const std::size_t equals = change.find('=');
    if (equals == std::string::npos) {
      environment.erase(change);
    } else {
      environment[change.substr(0, equals)] = change.substr(equals + 1);
    }
  }
  return environment;
}

}  // namespace

CommandOutcome run_command(const Names& arguments, const CommandOptions& options) try {
  const std::string& name = arguments.at(0);
  const std::filesystem::path program = process::search_path(name);
  if (program.empty()) throw Error("cannot run " + name + ": it is not on the PATH");

  CommandOutcome result;
  asio::io_context context;
  std::unique_lock starting(start_mutex);
  process::async_pipe out(context);
  process::async_pipe err(context);
  // Its destructor kills a program that still runs.
  process::child child(program, process::args(Names(arguments.begin() + 1, arguments.end())),
                       environment_with(options.environment), (process::std_in < process::null),
                       (process::std_out > out), (process::std_err > err));
  starting.unlock();

  const auto on_end = [&name](const boost::system::error_code& end_of_file, std::size_t) {
    if (!end_of_file) throw Error(name + " printed more than the limit of 4 GB");
  };
  asio::async_read(out, asio::dynamic_buffer(result.out, max_output_bytes), on_end);
  asio::async_read(err, asio::dynamic_buffer(result.err, max_output_bytes), on_end);
  context.run_for(std::chrono::seconds(options.timeout_s));
  if (!context.stopped()) {
    throw Error(fmt::format("{} did not finish in {} s", name, options.timeout_s));
  }
  child.wait();
  result.status = child.exit_code() + (WIFSIGNALED(child.native_exit_code()) ? 128 : 0);
  return result;
} catch (const process::process_error& error) {
  throw Error(fmt::format("cannot run {}: {}", arguments[0], error.code().message()));
}

std::string failure_text(const std::string& program, const CommandOutcome& outcome) {
  const std::string_view words = trim(outcome.err.empty() ? outcome.out : outcome.err);
  const std::string last_line(words.substr(words.rfind('\n') + 1));
  return program +
         " failed: " + (last_line.empty() ? "status " + std::to_string(outcome.status) : last_line);
}

std::string command_output(const Names& arguments, const CommandOptions& options) {
  CommandOutcome result = run_command(arguments, options);
  if (result.status != 0) throw Error(failure_text(arguments[0], result));
  return std::move(result.out);
}

}  // namespace sjp
