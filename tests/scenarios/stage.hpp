// A controller with the hook and the daemon's actors, on `small_machine()`: either the simulated
// one or a real slurmctld.
#pragma once

#include "actors/graph.hpp"
#include "tests/actors/support/stand_ins.hpp"

namespace sjp::test {

/// A job of one task that runs until it is cancelled.
struct Sbatch {
  std::int32_t cpus = 1;
  std::int64_t mem_gb = 1;
  Seconds limit_s = hour_s;
  std::string partition;
  std::string node;
  std::int32_t array_tasks = 1;
};

class Stage {
 public:
  Stage() = default;
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  virtual ~Stage() = default;

  virtual void start_sjp(const Settings& settings) = 0;
  virtual CommandResult stop_sjp() = 0;
  virtual void kill_sjp() = 0;
  /// The last that the hook was given.
  [[nodiscard]] virtual Table table() = 0;
  [[nodiscard]] virtual MemoryJournal& journal() = 0;

  /// The test's own way to the controller.
  [[nodiscard]] virtual Controller& controller() = 0;
  [[nodiscard]] virtual Time now() = 0;
  /// Throws `Error`, naming `what`, unless it comes true in time.
  virtual void await(const std::string& what, const std::function<bool()>& condition) = 0;

  virtual JobId submit(const Sbatch& job) = 0;
  virtual void cancel(JobId job) = 0;
  virtual void drain(const std::string& node) = 0;
  /// So many of the node's 16 CPUs, for a day.
  virtual void reserve(const std::string& node, std::int32_t cpus, Seconds begins_in_s) = 0;
};

/// With `accounting`, jobs have the QOS `normal` and can be lent its twin. Each program defines it.
[[nodiscard]] std::unique_ptr<Stage> make_stage(bool accounting);

}  // namespace sjp::test
