// Goes through a schedule again, and says at any moment why its jobs wait.
#pragma once

#include "model/causes/diagnosis.hpp"
#include "sim/lab/metrics/steps.hpp"
#include "sim/lab/why/waits.hpp"

namespace sjp {

class QueueHistory {
 public:
  struct Look {
    /// Those that have their room, and will start in it at the scheduler's next pass.
    std::vector<const JobWait*> due;
    /// Parallel: all the others.
    std::vector<std::uint32_t> kinds;
    std::vector<PendingJobs> queue;
    IdleByCause idle;
  };
  /// Of the nodes in service.
  struct Idle {
    double cpus = 0;
    double gpus = 0;
  };

  /// `held_until` is as for `Survey`.
  QueueHistory(const Scenario& scenario, const Schedule& schedule,
               std::span<const Time> held_until);

  [[nodiscard]] const std::vector<JobWait>& waits() const { return waits_; }
  [[nodiscard]] std::size_t kinds() const { return kinds_.size(); }
  /// Each time at which anything changes, ascending.
  [[nodiscard]] std::vector<Time> moments() const;
  /// How many kinds of job wait, on average over the changes to the queue.
  [[nodiscard]] double usual_kinds() const;

  /// Does all that happened up to and including then.
  void move_to(Time time);
  /// Times seconds, so far.
  [[nodiscard]] Idle idle_s() const { return idle_s_; }
  [[nodiscard]] bool has_waiting_jobs() const { return !waiting_.empty(); }

  [[nodiscard]] Look look();
  /// Quicker than a look at the whole queue, for one job that waits now.
  [[nodiscard]] Diagnosis diagnosis_of(const JobWait& wait);

 private:
  struct Event {
    Time at = 0;
    /// A node for an outage, and otherwise a position in `waits_`.
    std::uint32_t what = 0;
    std::int16_t by = 0;
    bool is_outage = false;
  };
  /// The jobs of one kind that wait.
  struct Line {
    std::int32_t jobs = 0;
    /// Its place in `waiting_`.
    std::uint32_t position = 0;
    /// The first and the last to come of those that may still wait. `next_in_line_` links them.
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    /// During a look: before the jobs that are due have started.
    bool is_blocked = false;
  };

  void let_pass(Time until);
  void take(const ScheduleStep& step);
  void take(const Event& event);
  void note_tenant(const ScheduledJob& run, std::int32_t sign);
  void change_node(NodeIndex node, ScheduleStep::Kind kind, const Tres& tres);
  /// Adds what the node has idle, or with a `sign` of -1 takes it off.
  void count_idle(NodeIndex node, std::int32_t sign);
  [[nodiscard]] PendingJobs pending(std::uint32_t kind, double jobs);
  [[nodiscard]] bool is_due(const JobWait& wait);

  const SlurmConf& conf_;
  const Trace& trace_;
  const Schedule& schedule_;
  /// In the order in which they were made. The moment has those that have been.
  Reservations reservations_;
  std::vector<Time> made_at_;
  Moment moment_;
  engine::JobKinds kinds_;
  Seconds pass_s_;
  /// The queue is in order of submission.
  bool is_fifo_;
  std::vector<JobWait> waits_;
  std::vector<ScheduleStep> steps_;
  std::vector<Event> events_;

  std::size_t next_step_ = 0;
  std::size_t next_event_ = 0;
  /// By node.
  std::vector<std::int32_t> outages_;
  /// By kind, and by wait.
  std::vector<Line> lines_;
  std::vector<std::uint32_t> next_in_line_;
  /// The kinds that have jobs.
  std::vector<std::uint32_t> waiting_;
  /// As of the last look.
  Rivals rivals_;
  std::int64_t running_without_memory_ = 0;
  Idle idle_;
  Idle idle_s_;
};

}  // namespace sjp
