// Goes through a finished run again, and says at any moment why its jobs wait.
#pragma once

#include "sim/lab/metrics/steps.hpp"
#include "sim/lab/why/job_kinds.hpp"

namespace sjp {

class QueueHistory {
 public:
  /// A stretch in which a job waited. One that was requeued has several.
  struct Wait {
    Period period;
    /// The run that ended it.
    const ScheduledJob* run = nullptr;
    std::uint32_t kind = 0;
  };

  struct Look {
    /// Those that have their room, and will start in it at the scheduler's next pass.
    std::vector<const Wait*> due;
    /// Parallel: all the others.
    std::vector<std::uint32_t> kinds;
    std::vector<PendingJobs> queue;
    ByCause idle_cpus;
  };

  QueueHistory(const Scenario& scenario, const Schedule& schedule);

  /// In order of their ends. None is empty.
  [[nodiscard]] const std::vector<Wait>& waits() const { return waits_; }
  [[nodiscard]] std::size_t kinds() const { return kinds_.size(); }
  /// Each time at which anything changes, ascending.
  [[nodiscard]] std::vector<Time> moments() const;
  [[nodiscard]] Time last_start_at() const { return last_start_at_; }

  /// Does all that happened up to and including then.
  void move_to(Time time);
  /// Of the nodes in service, so far.
  [[nodiscard]] double idle_cpu_s() const { return idle_cpu_s_; }
  [[nodiscard]] bool has_waiting_jobs() const { return !waiting_.empty(); }

  [[nodiscard]] Look look();
  /// Quicker than a look at the whole queue, for one job that waits now.
  [[nodiscard]] Diagnosis diagnosis_of(const Wait& wait);

 private:
  struct Event {
    Time at = 0;
    /// A node for an outage, and otherwise a kind of job that waits.
    std::uint32_t what = 0;
    std::int32_t by = 0;
    bool is_outage = false;
  };

  void find_waits(const Trace& trace);
  void let_pass(Time until);
  void take(const ScheduleStep& step);
  void take(const Event& event);
  void change_node(NodeIndex node, ScheduleStep::Kind kind, const Tres& tres);
  void note_free(NodeIndex node, std::int32_t cpus_before);
  [[nodiscard]] std::int32_t idle_on(NodeIndex node) const;
  [[nodiscard]] bool is_due(const Wait& wait);

  const Schedule& schedule_;
  engine::JobKinds kinds_;
  /// The longest that a job with room waits for a pass.
  Seconds pass_s_;
  std::vector<Wait> waits_;
  std::vector<ScheduleStep> steps_;
  std::vector<Event> events_;
  std::vector<Time> reservation_edges_;
  Time last_start_at_ = -never;

  std::size_t next_step_ = 0;
  std::size_t next_event_ = 0;
  Moment moment_;
  /// By node.
  std::vector<std::int32_t> outages_;
  /// By kind.
  std::map<std::uint32_t, std::int32_t> waiting_;
  std::int64_t running_without_memory_ = 0;
  std::int64_t idle_cpus_ = 0;
  double idle_cpu_s_ = 0;
};

}  // namespace sjp
