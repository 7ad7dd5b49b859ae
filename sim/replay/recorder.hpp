// Writes down the schedule of a replay.
#pragma once

#include <map>
#include "sim/engine/engine.hpp"
#include "sim/replay/simulate.hpp"

namespace sjp::engine {

/// A job's tag is its position in the trace.
class Recorder final : public Observer {
 public:
  /// With no job running or to come for this long, those that still wait will never start.
  static constexpr Seconds patience_s = 2 * day_s;

  Recorder(const Scenario& scenario, Engine& engine, const ProgressFunction& progress);

  void started(const Start& start) override;
  void preempted(JobSlot job, PreemptMode mode) override;
  void resumed(JobSlot job, Time end_at) override;
  /// A job that had ended when the replay began, or that comes too late to matter.
  void pass_over(std::uint32_t job) {
    ++passed_over_;
    settle(job, 1);
  }
  void warn(std::string text) { schedule_.warnings.push_back(std::move(text)); }
  void refuse(std::uint32_t job, std::string_view reason);
  /// After each submission. A job that never started is cancelled when it left the real queue, and
  /// one that was overtaken there falls back.
  void follow(std::uint32_t job, JobSlot slot);

  /// The period has ended, and no job that is yet to be submitted can change what befalls its own.
  [[nodiscard]] bool has_seen_the_period() const;
  /// To be asked after each second, once every job has been submitted.
  [[nodiscard]] bool is_over();
  [[nodiscard]] Schedule finish(Names warnings);

 private:
  [[nodiscard]] std::size_t done() const;
  void report() const;
  /// The job waits no longer, or with a `sign` of -1 waits again.
  void settle(std::uint32_t job, std::int32_t sign, Time end_at = 0);
  void move_out_requeued();

  /// For `Engine::set_gate`.
  [[nodiscard]] Time held_until(std::uint32_t job);
  /// Of a job that never started. Returns false if it had left already.
  bool leave(std::uint32_t job, Time at);

  const Trace& trace_;
  Engine& engine_;
  const ProgressFunction& progress_;
  std::size_t jobs_;
  Time idle_since_ = never;
  std::size_t passed_over_ = 0;
  /// Of the jobs that are eligible before the period ends: how many are yet to start, and until
  /// when one could be preempted.
  std::int64_t unsettled_ = 0;
  Time exposed_until_ = 0;
  /// By position: how many of its unexplained stretches it has been given.
  std::vector<std::uint8_t> given_;
  /// By job: from `overtaken_at`, and `never` once it has started or been held.
  std::vector<Time> overtaken_at_;
  /// Of `Trace::unstarted`.
  std::vector<bool> has_left_;
  /// Kept only under preemption. By slot: the job's place in the schedule.
  bool keeps_places_;
  std::vector<std::uint32_t> places_;
  /// The places of runs that ended in a requeue, and by job the last such run.
  std::vector<std::uint32_t> requeued_;
  std::map<std::uint32_t, std::uint32_t> last_requeued_;
  Schedule schedule_;
};

}  // namespace sjp::engine
