#include "io/terminal/command.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <utility>

#include "model/util/error.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr std::uint64_t max_output_bytes = std::uint64_t{4} << 30U;

class Pipe {
 public:
  Pipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) {
      throw Error(std::string("cannot make a pipe: ") + std::strerror(errno));
    }
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    close(ends_[0]);
    close_writer();
  }

  [[nodiscard]] int reader() const { return ends_[0]; }
  [[nodiscard]] int writer() const { return ends_[1]; }
  void close_writer() {
    if (ends_[1] >= 0) close(std::exchange(ends_[1], -1));
  }

 private:
  std::array<int, 2> ends_{};
};

std::vector<char*> pointers_to(Names& texts) {
  std::vector<char*> pointers;
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

Names environment_with(const Names& changes) {
  const auto name_of = [](std::string_view entry) { return entry.substr(0, entry.find('=')); };
  Names entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (std::ranges::count(changes, name_of(*entry), name_of) == 0) entries.emplace_back(*entry);
  }
  for (const std::string& change : changes) {
    if (name_of(change) != change) entries.push_back(change);
  }
  return entries;
}

/// A running program, which does not outlive its owner.
class Child {
 public:
  Child(Names arguments, Names environment, const Pipe& out, const Pipe& err) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, out.writer(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, err.writer(), STDERR_FILENO);
    const int failure =
        posix_spawnp(&pid_, arguments.at(0).c_str(), &actions, nullptr,
                     pointers_to(arguments).data(), pointers_to(environment).data());
    posix_spawn_file_actions_destroy(&actions);
    if (failure == 0) return;
    throw Error("cannot run " + arguments[0] + ": " +
                (failure == ENOENT ? "it is not on the PATH" : std::strerror(failure)));
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (pid_ == 0) return;
    kill(pid_, SIGKILL);
    wait();
  }

  int wait() {
    int status = 0;
    while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) continue;
    pid_ = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }

 private:
  pid_t pid_ = 0;
};

/// Stops watching the pipe at its end.
void read_some(pollfd& pipe, std::string& text) {
  if (pipe.revents == 0) return;
  std::array<char, 65536> block{};
  const ssize_t count = read(pipe.fd, block.data(), block.size());
  if (count > 0) text.append(block.data(), static_cast<std::size_t>(count));
  if (count == 0 || (count < 0 && errno != EINTR)) pipe.fd = -1;
}

}  // namespace

CommandOutcome run_command(const Names& arguments, const CommandOptions& options) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::seconds(options.timeout_s);
  Pipe out;
  Pipe err;
  Child child(arguments, environment_with(options.environment), out, err);
  out.close_writer();
  err.close_writer();
  CommandOutcome result;
  std::array<pollfd, 2> pipes = {{{out.reader(), POLLIN, 0}, {err.reader(), POLLIN, 0}}};
  while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
    if (Clock::now() >= deadline) {
      throw Error(arguments[0] + " did not finish in " + std::to_string(options.timeout_s) + " s");
    }
    constexpr int patience_ms = 200;
    if (poll(pipes.data(), pipes.size(), patience_ms) <= 0) continue;
    read_some(pipes[0], result.out);
    read_some(pipes[1], result.err);
    if (result.out.size() + result.err.size() > max_output_bytes) {
      throw Error(arguments[0] + " printed more than the limit of 4 GB");
    }
  }
  result.status = child.wait();
  return result;
}

std::string command_output(const Names& arguments, const CommandOptions& options) {
  CommandOutcome result = run_command(arguments, options);
  if (result.status == 0) return std::move(result.out);
  const std::string_view words = trim(result.err.empty() ? result.out : result.err);
  const std::string last_line(words.substr(words.rfind('\n') + 1));
  throw Error(arguments[0] + " failed: " +
              (last_line.empty() ? "status " + std::to_string(result.status) : last_line));
}

}  // namespace sjp
