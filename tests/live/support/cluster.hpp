// A real Slurm for a test case, through tests/live/rig. A program that uses this file moves itself
// into the rig's sandbox as it starts, so libslurm, sockets and commands reach that cluster alone.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/util/shell.hpp"

namespace sjp::live {

struct Output {
  int status = 0;
  /// Standard output and error together, without the last newline.
  std::string text;

  [[nodiscard]] bool ok() const { return status == 0; }
  [[nodiscard]] bool has(std::string_view part) const { return text.find(part) != text.npos; }
};

/// Runs a line of bash in /run/rig/work, on the cluster's clock. `rig`, Slurm's commands and our
/// programs are on the path, so `rig kill sjpd` and `rig as alice sbatch ...` work.
Output attempt(const std::string& command);

/// The same, but it throws `Error` if the command fails.
std::string run(const std::string& command);

/// Throws `Error`, naming `what`, unless the condition comes true within so many real seconds.
void await(const std::string& what, const std::function<bool()>& condition, int seconds = 90);

/// Submits `sleep 3600`, or the flags' own `--wrap`, and returns the job's id.
std::string submit(const std::string& flags, const std::string& user = "");

/// A field as `squeue --Format` names it, such as State, Partition, NodeList, ReqNodes, Reason or
/// admin_comment.
[[nodiscard]] std::string job_field(const std::string& job, const std::string& field);

void await_field(const std::string& job, const std::string& field, const std::string& value);

/// Waits until the hook's table comes from reads of the nodes and the queue that began after now.
void await_table();

/// `rig --help` explains each.
struct Options {
  /// A file in tests/live/machines, or a path; or else lines of slurm.conf.
  std::string machine = "small";
  /// More lines of slurm.conf.
  std::vector<std::string> conf;
  bool cloud = false;
  bool dbd = false;
  bool backup = false;
  int speed = 1;
  bool hook = false;
  /// The text of a job_submit.lua.
  std::string lua;
  /// The mode; empty for no daemon.
  std::string sjpd;
  /// Such as `pin.release_after=5`.
  std::vector<std::string> settings;
};

/// Up for as long as it lives, one at a time. It prints the daemons' logs if an exception ends it.
class Cluster {
 public:
  explicit Cluster(const Options& options = {});
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();
};

}  // namespace sjp::live
