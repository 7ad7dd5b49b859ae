// The queue of a record, as it stood at any moment.
#pragma once

#include <set>

#include "model/study/schedule.hpp"
#include "sim/lab/forecast/forward_run.hpp"
#include "sim/replay/terms_cache.hpp"

namespace sjp {

/// A state has nothing that was not known at its time: no run time, no later job, no end of an
/// outage. A job joins the queue when it becomes eligible.
class RecordedQueue {
 public:
  /// The terms are those of `engine`. `earlier` is for fair-share: the first jobs of a
  /// longer trace, from which the scenario's was cut.
  RecordedQueue(const Scenario& scenario, const Schedule& record, engine::Engine& engine,
                std::span<const TraceJob> earlier = {});

  /// The positions of the trace's jobs, in the order in which they became eligible.
  [[nodiscard]] const std::vector<std::uint32_t>& arrivals() const { return arrivals_; }
  [[nodiscard]] const Trace& trace() const { return trace_; }
  /// When the job started or left the queue; `never` if it still waits when the record ends.
  [[nodiscard]] Time left_at(std::uint32_t job) const;
  /// Null for one that never started.
  [[nodiscard]] const ScheduledJob* run_of(std::uint32_t job) const { return runs_[job]; }

  /// Takes the arrivals up to and including then, and the starts and ends before. Never back.
  void move_to(Time time);
  [[nodiscard]] QueueState state();
  /// Parallel to the state's.
  [[nodiscard]] const std::vector<std::uint32_t>& pending() const { return pending_jobs_; }
  [[nodiscard]] const std::vector<std::uint32_t>& running() const { return running_jobs_; }

  [[nodiscard]] QueuedJob queued(std::uint32_t job);
  [[nodiscard]] Request request_of(std::uint32_t job);
  /// From 0 to 1, as of the last state; nothing where it plays no part in priorities.
  [[nodiscard]] std::optional<double> fair_share_of(std::uint32_t job);

 private:
  struct Known {
    engine::JobTerms terms;
    Seconds limit_s = 0;
    UserKey user = 0;
    engine::ShareHolder holder = 0;
    /// For each second that it runs.
    double usage = 0;
  };
  struct Departure {
    Time at = 0;
    /// Of its run, and not of its wait.
    bool is_end = false;
    std::uint32_t job = 0;

    auto operator<=>(const Departure&) const = default;
  };

  [[nodiscard]] Known work_out(const TraceJob& job);
  [[nodiscard]] const Known& known(std::uint32_t job);
  void take(const Departure& departure);

  const Scenario& scenario_;
  const Trace& trace_;
  const Schedule& record_;
  engine::TermsCache terms_cache_;
  /// These two are only for fair-share, which the engine holds as it is.
  engine::Priorities priorities_;
  engine::Accounts accounts_;
  std::map<const engine::Owner*, const engine::Owner*> own_owners_;

  /// By position.
  std::vector<const ScheduledJob*> runs_;
  std::vector<Known> known_;
  std::vector<std::uint32_t> arrivals_;
  std::vector<Departure> departures_;

  Time now_ = -never;
  std::size_t next_arrival_ = 0;
  std::size_t next_departure_ = 0;
  /// By submission.
  std::set<std::pair<Time, std::uint32_t>> pending_;
  std::set<std::uint32_t> running_;
  std::vector<std::uint32_t> pending_jobs_;
  std::vector<std::uint32_t> running_jobs_;
};

}  // namespace sjp
