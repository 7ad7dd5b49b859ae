// Writes down the schedule of a replay.
#pragma once

#include "sim/engine/engine.hpp"
#include "sim/simulate.hpp"

namespace sjp::engine {

/// A job's tag is its position in the trace.
class Recorder final : public Observer {
 public:
  /// With no job running or to come for this long, those that still wait will never start.
  static constexpr Seconds patience_s = 2 * day_s;

  Recorder(const Scenario& scenario, Engine& engine, const ProgressFunction& progress);

  void started(const Start& start) override;
  void refuse(std::uint32_t job, std::string_view reason);

  /// To be asked after each second, once every job has been submitted.
  [[nodiscard]] bool is_over();
  [[nodiscard]] Schedule finish(Names warnings);

 private:
  [[nodiscard]] std::size_t done() const;
  void report() const;

  const Engine& engine_;
  const ProgressFunction& progress_;
  std::size_t jobs_;
  Time idle_since_ = never;
  Schedule schedule_;
};

}  // namespace sjp::engine
