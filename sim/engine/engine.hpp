// Jobs from submission to end on the virtual clock, without their names and texts.
#pragma once

#include <functional>
#include <map>
#include <queue>

#include "sim/engine/queue/accrual.hpp"
#include "sim/engine/queue/request_cache.hpp"
#include "sim/engine/sched/backfill.hpp"
#include "sim/engine/sched/cycle_timer.hpp"
#include "sim/engine/sched/easy_pass.hpp"
#include "sim/engine/sched/main_pass.hpp"
#include "sim/engine/scheduler_kind.hpp"

namespace sjp::engine {

/// What a job runs under. An update may change it.
struct JobTerms {
  std::shared_ptr<const SizedRequest> demand;
  const Owner* owner = nullptr;
};

struct Arrival {
  Seconds limit_s = unlimited;
  Seconds run_s = unlimited;
  /// It may lie in the past. `never` holds the job.
  Time eligible_at = 0;
  /// As in `LineKey`.
  std::int64_t bias = 0;
  std::uint32_t array = 0;
  std::int32_t throttle = 0;
  /// The id that the components of a heterogeneous job share, or zero. They must all be submitted
  /// in one second. Without Slurm's backfill, each is a job of its own.
  std::uint32_t het_job = 0;
  /// The caller's own.
  std::uint32_t tag = 0;
};

struct Start {
  JobSlot job = 0;
  std::uint32_t tag = 0;
  PartitionIndex partition = 0;
  Time start_at = 0;
  Time end_at = 0;
  Seconds limit_s = 0;
  std::span<const NodeAllocation> shares;
  bool backfilled = false;
};

/// It must not call back into the engine, but to read.
class Observer {
 public:
  virtual void started(const Start& start) = 0;
  /// The job has ended or was cancelled, and its slot will be used again.
  virtual void ended(JobSlot /*job*/) {}
  /// A pending job's reason or priority may have changed.
  virtual void touched(JobSlot /*job*/) {}
  /// The job is back in the queue, or suspended; or it was cancelled, and `ended` follows.
  virtual void preempted(JobSlot /*job*/, PreemptMode /*mode*/) {}
  virtual void resumed(JobSlot /*job*/, Time /*end_at*/) {}

 protected:
  ~Observer() = default;
};

struct EngineOptions {
  SchedulerKind scheduler = SchedulerKind::slurm;
  Time start_at = 0;
  bool skips_idle = true;
  /// Someone reads reasons, priorities and promises, so they are kept up to date.
  bool is_watched = false;
};

class Engine final : private Starter {
 public:
  enum class AgeOnUpdate : std::uint8_t { kept, dropped, lost };

  /// Slurm lets the old job's credential expire first.
  static constexpr Seconds requeue_delay_s = 121;

  Engine(SlurmConf conf, Accounting accounting, EngineOptions options);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() = default;

  void add_observer(Observer& observer) { observers_.push_back(&observer); }
  /// It is asked, by tag, whenever a scheduler would start a job. If it answers with a later time,
  /// the job is held until then instead, and keeps its age.
  void set_gate(std::function<Time(std::uint32_t tag)> gate) { gate_ = std::move(gate); }

  [[nodiscard]] const SlurmConf& conf() const { return conf_; }
  [[nodiscard]] const Machine& machine() const { return machine_; }
  [[nodiscard]] Accounts& accounts() { return accounts_; }
  [[nodiscard]] RequestCache& request_cache() { return request_cache_; }

  // A second is `move_to`, then any submissions, each with its `react`, then `settle`.
  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] Time next_event_at() const;
  /// Does all that is due before `time`.
  void move_to(Time time);
  /// EASY answers each arrival before it sees the next.
  void react();
  /// Does all that is due now.
  void settle();

  JobSlot submit(const JobTerms& terms, const Arrival& arrival);
  /// For a copy of a live cluster: a job that already runs, in the first of its partitions.
  JobSlot adopt(const JobTerms& terms, const Arrival& arrival, Time start_at,
                std::span<const NodeAllocation> shares);
  /// For a warm start: a pending job has in fact run since `start_at`, and gets nodes now. If
  /// there are none it waits with what is left of its run time, and this returns false.
  bool start_as_recorded(JobSlot slot, Time start_at);
  /// Usage from before the start, for fair-share and budgets.
  void add_past_use(const JobTerms& terms, Period period);
  /// Of a pending job.
  void update(JobSlot slot, const JobTerms& terms, AgeOnUpdate age);
  void set_eligible_at(JobSlot slot, Time eligible_at);
  /// Of a running job.
  void requeue(JobSlot slot, const JobTerms& terms, Time eligible_at);
  void shrink(JobSlot slot, std::span<const NodeAllocation> kept);
  void cancel(JobSlot slot);

  /// Does that at the start of a later second, or at once.
  void plan_change(Time at, std::function<void()> change);
  void set_node_condition(NodeIndex node, NodeCondition condition);
  void add_reservation(Reservation reservation);
  void remove_reservation(std::string_view name);
  bool set_cpu_caps(std::string_view qos, CpuCaps caps);

  [[nodiscard]] std::size_t live_jobs() const { return jobs_.size() - free_slots_.size(); }
  /// Whether a job will yet end or become eligible, a reservation begin or end, or a budget refill.
  [[nodiscard]] bool awaits_anything() const {
    return next_timer_at() != never || awaits_a_budget();
  }
  /// Whether a job is suspended, or in its grace time.
  [[nodiscard]] bool is_preempting() const { return !suspended_.empty() || doomed_ > 0; }
  /// The slots and tags of the jobs that are pending.
  [[nodiscard]] std::vector<std::pair<JobSlot, std::uint32_t>> pending_jobs() const;
  [[nodiscard]] bool is_running(JobSlot slot) const { return jobs_[slot].phase == Phase::running; }
  [[nodiscard]] const PendingLine& line_of(JobSlot slot) const { return *jobs_[slot].line; }
  [[nodiscard]] Time eligible_at(JobSlot slot) const { return jobs_[slot].eligible_at; }
  [[nodiscard]] Reason reason(JobSlot slot) const;
  /// In the first of its partitions; as it was at the start, for a job that runs.
  [[nodiscard]] std::uint32_t priority(JobSlot slot) const;
  /// When a scheduler first saw the job as it now is.
  [[nodiscard]] Time seen_at(JobSlot slot) const { return jobs_[slot].seen_at; }
  /// Those of the last backfill cycle whose jobs still wait.
  [[nodiscard]] std::vector<Promise> promises() const;

  /// Each goes up when what it names changes.
  struct Versions {
    std::uint64_t nodes = 0;
    std::uint64_t reservations = 0;
    std::uint64_t promises = 0;
    /// The priority or the reason of any waiting job, beyond those that were `touched`.
    std::uint64_t standings = 0;
  };
  [[nodiscard]] const Versions& versions() const { return versions_; }

 private:
  enum class Phase : std::uint8_t { gone, parked, queued, running };

  /// The run time is kept here, out of the schedulers' reach.
  struct EngineJob {
    PendingLine* line = nullptr;
    PendingEntry entry;
    Seconds run_s = 0;
    Time submit_at = 0;
    Time eligible_at = 0;
    /// When a limit on accrual let it in: `never` until then, and zero if none kept it out.
    Time admitted_at = 0;
    Time seen_at = 0;
    Time held_until = 0;
    std::uint32_t tag = 0;
    std::uint32_t lane = 0;
    std::uint32_t start_priority = 0;
    Holding held;
    Time end_at = 0;
    /// The number of the one timer that is still meant for it.
    std::uint64_t timer = 0;
    Phase phase = Phase::gone;
    /// What befalls it at `end_at`, if it was preempted.
    PreemptMode fate = PreemptMode::off;
    bool is_seen = false;
    /// It has had no age since its partition or QOS changed, and no scheduler has run since.
    bool lacks_age = false;
  };
  /// It has given up only the CPUs that others needed. The rest stay its own, as in Slurm.
  struct Suspended {
    JobSlot job = 0;
    std::vector<NodeAllocation> whole;
    Seconds run_left_s = 0;
    Seconds limit_left_s = 0;
  };

  struct Timer {
    Time at = 0;
    std::uint64_t number = 0;
    JobSlot job = 0;

    auto operator<=>(const Timer&) const = default;
  };
  using Timers = std::priority_queue<Timer, std::vector<Timer>, std::greater<>>;

  void start(const Cursor& cursor, const Lane& lane, std::span<const NodeAllocation> shares,
             bool backfilled) override;
  void start_together(std::span<const Component> components) override;
  Preempted preempt_for(const Cursor& cursor, NodeRule rule, const UsableNodes& room,
                        bool backfilled) override;
  void doom(Preemptable& victim);
  void suspend_for(const Preemption::Plan& plan, const UsableNodes& room, Time until);
  void hand_back_to_suspended();
  /// Ends the job, or requeues it if that is its fate.
  void end(JobSlot slot);

  [[nodiscard]] Time gate_opens_at(const Cursor& cursor);
  void start_or_hold(const Cursor& cursor, const Lane& lane, std::span<const NodeAllocation> shares,
                     bool backfilled, Time until);
  JobSlot add(const JobTerms& terms, const Arrival& arrival);
  void run(JobSlot slot, Time start_at, std::span<const NodeAllocation> shares, bool backfilled);
  void hold(JobSlot slot, std::span<const NodeAllocation> shares);
  void release(JobSlot slot);
  /// Releases for good.
  void stop(JobSlot slot);
  void charge(JobSlot slot, std::int32_t sign);
  void finish(JobSlot slot);
  void queue_or_park(JobSlot slot);
  void withdraw(JobSlot slot);
  void set_rank(EngineJob& job) const;
  void stop_accruing(JobSlot slot);
  void admit_to_accrual();
  /// For `LineKey::het_job`. A job that was requeued comes again under its old id.
  [[nodiscard]] std::uint32_t het_job_of(const Arrival& arrival);
  void move_to_line(JobSlot slot, const JobTerms& terms, Seconds fixed_age_s);
  void set_timer(Timers& timers, JobSlot slot, Time at);
  void drop_dead_timers();

  [[nodiscard]] bool is_easy() const { return options_.scheduler == SchedulerKind::easy; }
  /// Otherwise only the work that can start a job is done.
  [[nodiscard]] bool does_all_work() const { return options_.is_watched || !options_.skips_idle; }
  [[nodiscard]] bool is_worth_a_pass() const;
  [[nodiscard]] Time next_timer_at() const;
  [[nodiscard]] bool awaits_a_budget() const;
  void begin_second(Time time);
  void refresh_priorities();
  void end_due_jobs();
  void run_slurm_passes();
  void after_pass(const std::vector<JobSlot>& blocked);
  void ask_for_pass();
  void touch(JobSlot slot);

  SlurmConf conf_;
  EngineOptions options_;
  Priorities priorities_;
  Accounts accounts_;
  Billing billing_;
  RequestCache request_cache_;
  Machine machine_;
  Preemption preemption_;
  PendingQueue waiting_;
  Accrual accrual_;
  EasyPass easy_pass_;
  MainPass main_pass_;
  Backfill backfill_;
  CycleTimer cycle_timer_;
  std::vector<Observer*> observers_;
  std::function<Time(std::uint32_t tag)> gate_;

  Time now_;
  std::vector<EngineJob> jobs_;
  std::vector<JobSlot> free_slots_;
  std::uint32_t submissions_ = 0;
  /// This second's heterogeneous jobs, by id.
  std::map<std::uint32_t, std::uint32_t> new_het_jobs_;
  std::uint64_t timers_set_ = 0;
  Timers ends_;
  /// This second's, in order of start.
  std::vector<Timer> due_ends_;
  Timers eligibilities_;
  Time last_queued_at_ = 0;
  Time reservation_edge_at_ = never;
  std::multimap<Time, std::function<void()>> planned_;
  std::vector<Suspended> suspended_;
  std::int32_t doomed_ = 0;
  bool has_new_past_use_ = false;
  std::size_t known_associations_ = 0;
  bool easy_pass_is_due_ = false;

  /// Jobs whose age an update has fixed until the next refresh.
  std::vector<JobSlot> updated_;
  std::vector<JobSlot> unseen_;
  std::vector<JobSlot> blocked_;
  std::vector<Promise> promises_;
  Versions versions_;
};

}  // namespace sjp::engine
