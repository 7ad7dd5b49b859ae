// The `pooled` placement: the whole machine as one node.
#pragma once

#include "sim/engine/engine.hpp"

namespace sjp::engine {

/// With one node as large as all that are available, in one partition.
[[nodiscard]] SlurmConf pooled(SlurmConf conf);

/// Keeps the size and the priority that a job has on the real machine, so that only the nodes'
/// borders are taken away. What cannot run there does not run here either.
class Pool {
 public:
  /// Nothing may run on the machine.
  explicit Pool(const Machine& idle_machine);

  [[nodiscard]] std::shared_ptr<const SizedRequest> demand_for(
      const std::shared_ptr<const SizedRequest>& real);

 private:
  const Machine& machine_;
  Outlook outlook_;
  NodeChooser chooser_;
  std::map<std::shared_ptr<const SizedRequest>, std::shared_ptr<const SizedRequest>> made_;
};

}  // namespace sjp::engine
