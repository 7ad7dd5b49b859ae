// Runs a queue forward in the model of slurmctld, as often as is wanted.
#pragma once

#include "sim/engine/engine.hpp"
#include "sim/lab/forecast/run_history.hpp"

namespace sjp {

struct QueuedJob {
  engine::JobTerms terms;
  /// `bias` has the job's fair-share, which a run holds as it is. The tag plays no part.
  engine::Arrival arrival;
  UserKey user = 0;
  std::int32_t cpus = 0;
  /// Slurm says that a cap, a throttle or a licence holds it.
  bool is_capped = false;
  /// Of a job that runs.
  Time start_at = never;
  std::span<const NodeAllocation> shares;

  [[nodiscard]] RunKind kind() const { return {user, arrival.limit_s, cpus}; }
  [[nodiscard]] bool could_start() const {
    return arrival.eligible_at != never && !terms.demand->options.empty();
  }
};

/// In the request's own partitions, and with its own time limit.
[[nodiscard]] std::shared_ptr<const engine::SizedRequest> demand_of(engine::Engine& engine,
                                                                    const Request& request,
                                                                    const engine::Owner& owner,
                                                                    engine::Access access);

/// A live cluster, or a moment of a record.
struct QueueState {
  Time now = 0;
  std::vector<QueuedJob> running;
  /// In order of submission.
  std::vector<QueuedJob> pending;
  /// They stay out of service.
  std::vector<NodeIndex> out;
  Reservations reservations;
};

/// What runs may cost, in about a microsecond each. It is counted and not timed, so that the same
/// question always has the same answer.
struct Effort {
  double most = std::numeric_limits<double>::max();
  /// Asked at each step, if it is set.
  std::function<bool()> gives_up;
  double spent = 0;
  /// Some run was cut short.
  bool was_too_little = false;
};

struct ForwardStart {
  /// `never` for a job that had not started when the run stopped.
  Time at = never;
  /// At the beginning of the run.
  std::uint32_t priority = 0;
  /// Of the jobs that are wanted.
  PartitionIndex partition = 0;
  std::vector<NodeIndex> nodes;
};

/// Its engine is used again and again, since sizing jobs costs more than most runs do. Budgets are
/// left out: what has been spent of them is not in a state.
class ForwardRun final : private engine::Observer {
 public:
  ForwardRun(SlurmConf conf, Accounting accounting);

  /// For the terms of jobs.
  [[nodiscard]] engine::Engine& engine() { return engine_; }

  /// Parallel to `state.pending`. It stops once the jobs at the `wanted` positions have started.
  [[nodiscard]] std::vector<ForwardStart> run(const QueueState& state,
                                              std::span<const std::uint32_t> wanted,
                                              Effort& effort);

  /// Changes the bias of each pending job so that it has that priority, where one is given.
  void match_priorities(QueueState& state, std::span<const std::optional<std::uint32_t>> real);

 private:
  void enter(const QueueState& state);
  void leave(const QueueState& state);
  void started(const engine::Start& start) override;
  void ended(engine::JobSlot job) override { is_live_[job] = false; }

  engine::Engine engine_;
  /// The engine's clock never goes back, so it is ahead of the state's by this.
  Seconds ahead_s_ = 0;
  /// By slot.
  std::vector<bool> is_live_;
  /// By position among the pending jobs.
  std::vector<ForwardStart> starts_;
  std::vector<bool> is_wanted_;
  std::size_t waiting_ = 0;
  std::size_t awaited_ = 0;
};

}  // namespace sjp
