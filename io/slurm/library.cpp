#include "io/slurm/library.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <mutex>
#include <system_error>

#include "io/slurm/slurm.hpp"
#include "model/util/strings.hpp"

namespace sjp {

std::string libslurm_version() {
  const int month = SLURM_VERSION_MINOR(SLURM_VERSION_NUMBER);
  return std::to_string(SLURM_VERSION_MAJOR(SLURM_VERSION_NUMBER)) + (month < 10 ? ".0" : ".") +
         std::to_string(month) + "." + std::to_string(SLURM_VERSION_MICRO(SLURM_VERSION_NUMBER));
}

namespace slurm {
namespace {

/// libslurm would wait a minute for a missing file, or ask DNS for a controller.
std::string find_conf() {
  if (const char* const named = std::getenv("SLURM_CONF")) {
    if (access(named, R_OK) == 0) return named;
    throw Error("cannot read SLURM_CONF, " + printable(named) + ": " +
                std::generic_category().message(errno));
  }
  for (const char* path : {SJP_SLURM_ROOT "/etc/slurm.conf", "/etc/slurm/slurm.conf",
                           "/usr/local/etc/slurm.conf", "/run/slurm/conf/slurm.conf"}) {
    if (access(path, R_OK) == 0) return path;
  }
  throw Error("found no slurm.conf, such as /etc/slurm/slurm.conf: set SLURM_CONF to its path");
}

/// libslurm ends the process over a fault in slurm.conf, so a child tries the file first.
void try_conf(const std::string& path) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  const pid_t child = fork();
  if (child == 0) {
    dup2(ends[1], STDERR_FILENO);
    close(STDOUT_FILENO);
    // The parent's exit handlers and buffers are not the child's to run and flush.
    if (std::atexit([] { _exit(1); }) == 0) slurm_init(path.c_str());
    _exit(0);
  }
  close(ends[1]);
  std::string said;
  std::array<char, 1024> block{};
  for (ssize_t got = 0; (got = read(ends[0], block.data(), block.size())) > 0;) {
    said.append(block.data(), static_cast<std::size_t>(got));
  }
  close(ends[0]);
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child || status == 0) return;
  const std::string first = said.substr(0, said.find('\n'));
  const std::size_t label = first.find("error: ");
  throw Error("libslurm " + libslurm_version() + " cannot use " + printable(path) + ": " +
              printable(label == std::string::npos ? first : first.substr(label + 7)));
}

std::string explanation_of(int code) {
  std::string cause = code != 0 ? slurm_strerror(code) : "no reply";
  const std::string rebuild = "this program's libslurm is " + libslurm_version() +
                              ", and needs a controller of that release or of one of the next two";
  switch (code) {
    case SLURM_PROTOCOL_VERSION_ERROR:
      return cause + "; " + rebuild;
    // A controller hangs up on what it cannot read.
    case SLURM_PROTOCOL_SOCKET_ZERO_BYTES_SENT:
      return "the controller hung up; unless it is stopping, check munge's key, and that " +
             rebuild;
    default:
      return cause;
  }
}

}  // namespace

std::shared_ptr<void> open_library() {
  static std::mutex mutex;
  static int users = 0;
  const std::scoped_lock lock(mutex);
  if (users == 0) {
    const std::string path = find_conf();
    try_conf(path);
    // Or libslurm cuts an array's list of tasks at 64 letters.
    setenv("SLURM_BITSTR_LEN", "0", 1);
    slurm_init(path.c_str());
  }
  ++users;
  return {nullptr, [](void*) {
            const std::scoped_lock last(mutex);
            if (--users == 0) slurm_fini();
          }};
}

void fail(std::string_view action, int code) {
  throw ControllerError("cannot " + std::string(action) + ": " + explanation_of(code));
}

ConfReply fetch_conf(time_t held_since) {
  constexpr std::string_view action = "read slurmctld's configuration";
  auto conf = fetch<ConfReply>(
      action, [&](auto** reply) { return slurm_load_ctl_conf(held_since, reply); });
  if (!conf && held_since == 0) fail(action, errno);
  return conf;
}

AccountsReply fetch_accounts(std::uint32_t flags) {
  assoc_mgr_info_request_msg_t request{.flags = flags};
  constexpr std::string_view action = "read QOS and associations from slurmctld";
  auto accounts = fetch<AccountsReply>(
      action, [&](auto** reply) { return slurm_load_assoc_mgr_info(&request, reply); });
  if (!accounts) fail(action, errno);
  return accounts;
}

Names controllers_of(const slurm_conf_t& conf) {
  Names hosts;
  for (std::uint32_t index = 0; index < conf.control_cnt; ++index) {
    hosts.emplace_back(text_of(conf.control_machine[index]));
  }
  return hosts;
}

bool has_slurmdbd(const slurm_conf_t& conf) {
  return text_of(conf.accounting_storage_type).ends_with("slurmdbd");
}

Names private_data_of(const slurm_conf_t& conf) {
  constexpr std::array<std::pair<unsigned, const char*>, 6> kinds = {
      {{PRIVATE_DATA_JOBS, "jobs"},
       {PRIVATE_DATA_NODES, "nodes"},
       {PRIVATE_DATA_PARTITIONS, "partitions"},
       {PRIVATE_DATA_RESERVATIONS, "reservations"},
       {PRIVATE_DATA_USAGE, "usage"},
       {PRIVATE_DATA_USERS, "users"}}};
  Names hidden;
  for (const auto& [flag, name] : kinds) {
    if ((conf.private_data & flag) != 0) hidden.emplace_back(name);
  }
  return hidden;
}

std::string preempt_mode_named(unsigned mode) {
  if ((mode & PREEMPT_MODE_SUSPEND) != 0) return "SUSPEND";
  if ((mode & PREEMPT_MODE_REQUEUE) != 0) return "REQUEUE";
  return (mode & PREEMPT_MODE_CANCEL) != 0 ? "CANCEL" : "";
}

bool goes_by_priority(unsigned mode) {
  // `PREEMPT_MODE_PRIORITY`, which older headers lack.
  constexpr unsigned priority = 0x2000;
  return (mode & (PREEMPT_MODE_WITHIN | priority)) != 0;
}

std::int32_t cap_of(std::uint64_t value) {
  return value < no_cap ? static_cast<std::int32_t>(value) : no_cap;
}

Seconds seconds_of_minutes(std::uint32_t minutes) {
  return minutes >= NO_VAL ? unlimited : minutes * minute_s;
}

Memory memory_of(std::uint64_t flagged_mb) {
  const std::uint64_t mem_mb = flagged_mb & ~MEM_PER_CPU;
  if (flagged_mb >= NO_VAL64 || mem_mb == 0) return {};
  // A user may ask for any amount. This is more than a node has, and safe to multiply.
  return {.mb = static_cast<std::int64_t>(std::min<std::uint64_t>(mem_mb, max_job_mb)),
          .per_cpu = mem_mb != flagged_mb};
}

}  // namespace slurm
}  // namespace sjp
