#include "tests/live/support/cluster.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "io/table_file/table_file.hpp"
#include "model/util/error.hpp"
#include "model/util/strings.hpp"
#include "tests/support/files.hpp"

namespace sjp::live {
namespace {

/// Runs before `main`; glibc passes it the program's arguments.
[[gnu::constructor]] void enter_sandbox(int count, char** arguments) {
  if (std::getenv("RIG") != nullptr) return;
  std::string rig = test::source_path("tests/live/rig");
  std::string verb = "sandbox";
  std::string self = std::filesystem::read_symlink("/proc/self/exe");
  std::vector<char*> command = {rig.data(), verb.data(), self.data()};
  command.insert(command.end(), arguments + 1, arguments + count + 1);
  setenv("SJP_BUILD", test::build_path(".").c_str(), 1);
  execv(rig.c_str(), command.data());
  std::perror(rig.c_str());
  std::_Exit(1);
}

Output shell(const std::string& command) {
  FILE* const pipe = popen(("exec bash -c " + shell_word(command) + " 2>&1").c_str(), "re");
  if (pipe == nullptr) throw Error("cannot run " + command);
  Output output;
  std::array<char, 4096> block{};
  while (std::feof(pipe) == 0 && std::ferror(pipe) == 0) {
    output.text.append(block.data(), std::fread(block.data(), 1, block.size(), pipe));
  }
  const int status = pclose(pipe);
  output.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  if (output.text.ends_with('\n')) output.text.pop_back();
  return output;
}

std::string flags_of(const Options& options, const test::TempDir& files) {
  const bool is_text = options.machine.find('=') != std::string::npos;
  std::string flags =
      " --speed " + std::to_string(options.speed) + " --machine " +
      shell_word(is_text ? files.write("machine", options.machine) : options.machine);
  for (const std::string& line : options.conf) flags += " --set " + shell_word(line);
  for (const std::string& setting : options.settings) flags += " --sjp " + shell_word(setting);
  if (options.cloud) flags += " --cloud";
  if (options.dbd) flags += " --dbd";
  if (options.backup) flags += " --backup";
  if (options.hook) flags += " --hook";
  if (!options.lua.empty()) flags += " --lua " + shell_word(files.write("lua", options.lua));
  if (!options.sjpd.empty()) flags += " --sjpd " + shell_word(options.sjpd);
  return flags;
}

}  // namespace

Output attempt(const std::string& command) {
  return shell("if [[ -d $RIG/work ]]; then cd $RIG/work; source $RIG/env; fi\n" + command);
}

std::string run(const std::string& command) {
  Output output = attempt(command);
  if (!output.ok()) throw Error("`" + command + "` failed: " + output.text);
  return std::move(output.text);
}

void await(const std::string& what, const std::function<bool()>& condition, int seconds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(seconds);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) throw Error("timed out awaiting " + what);
    std::this_thread::sleep_for(std::chrono::milliseconds(150));
  }
}

std::string submit(const std::string& flags, const std::string& user) {
  const std::string text = run((user.empty() ? "" : "rig as " + user + " ") +
                               "sbatch --parsable -o /dev/null --wrap 'sleep 3600' " + flags);
  // Warnings come before the id.
  return text.substr(text.rfind('\n') + 1);
}

std::string job_field(const std::string& job, const std::string& field) {
  return run("squeue --noheader --states=all --jobs=" + job + " --Format=" + field + ":");
}

void await_field(const std::string& job, const std::string& field, const std::string& value) {
  try {
    await(field + " " + value + " of job " + job, [&] { return job_field(job, field) == value; });
  } catch (const Error& error) {
    throw Error(error.what() + ("\n" + attempt("scontrol show job " + job).text));
  }
}

void await_table() {
  const Time now = parse_number<Time>(run("date +%s")).value();
  TableReader reader;
  await("a newer table", [&] {
    if (!std::filesystem::exists("/run/sjp/table")) return false;
    const Table table = reader.read("/run/sjp/table");
    return std::min(table.nodes_read_at, table.queue_read_at) > now;
  });
}

Cluster::Cluster(const Options& options) {
  const test::TempDir files;
  const Output output = shell("rig up" + flags_of(options, files));
  if (output.ok()) return;
  shell("rig down");
  throw Error("the cluster did not start: " + output.text);
}

Cluster::~Cluster() {
  // Straight to the terminal; a failure here shows as the next cluster's.
  const char* const command = std::uncaught_exceptions() > 0 ? "rig logs; rig down" : "rig down";
  if (std::system(command) != 0) std::fputs("the cluster did not end\n", stderr);
}

}  // namespace sjp::live
