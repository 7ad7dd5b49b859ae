// What the daemon runs over: a real Slurm, or the demo's simulated one.
#pragma once

#include "model/daemon/ports.hpp"

namespace sjp {

class Backend : public Calendar, public TableSink {
 public:
  [[nodiscard]] virtual Controller& controller() = 0;
  /// Called once, before the actors start.
  virtual void begin(const Settings& /*settings*/, Journal& /*journal*/) {}
};

[[nodiscard]] std::unique_ptr<Backend> slurm_backend(const std::string& table_path);

/// The synthetic slim-fat workload on its own machine, without end, `speed` times as fast.
[[nodiscard]] std::unique_ptr<Backend> demo_backend(double speed);

}  // namespace sjp
