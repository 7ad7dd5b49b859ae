// The updater's writes to jobs. Each goes: read the job, journal the intent, call, read it back,
// journal the outcome.
#pragma once

#include "actors/updater/journaled_rpc.hpp"
#include "actors/updater/update_queue.hpp"

namespace sjp::actors {

class JobWriter {
 public:
  /// A change of which we do not know how much was made.
  struct UnconfirmedUpdate {
    JobChange change;
    Elapsed due_at{0};
    std::int32_t repairs = 0;
    /// Nothing can be repaired unless the job is requeued.
    bool job_runs = false;
  };
  struct Memory {
    UpdateQueue queued;
    /// In order of `due_at`.
    std::deque<UnconfirmedUpdate> unconfirmed_updates;
    /// Between its intent and its outcome.
    std::optional<JobChange> in_flight;
    /// How often in a row each job's change was not applied.
    std::map<JobId, std::int32_t> failures;
    GuardState guard = GuardState::untested;
    Elapsed guard_seen_at{0};
    bool weighs_age = true;
  };
  struct Links {
    Outbox<Unguarded> rechecker;
  };

  JobWriter(Context& context, JournaledRpc& rpc, Memory& memory, const Links& links);

  void add(Proposal proposal, OpenCommand* command);
  void unconfirmed(JobChange change) { line_up({.change = std::move(change)}); }

  /// Whether a job may be left half changed.
  [[nodiscard]] bool has_unconfirmed() const;

  /// Does one thing, if any is due.
  void step();
  [[nodiscard]] Elapsed next_at(Elapsed now) const;

 private:
  struct Attempt {
    Outcome outcome = Outcome::failed;
    std::string error;
    /// As read back.
    std::optional<Job> job;
    bool was_sent = true;
  };
  using Continuation = std::function<void(const Attempt&)>;

  [[nodiscard]] std::size_t per_minute() const;
  [[nodiscard]] bool is_allowed(const Task& task) const;
  [[nodiscard]] GuardState guard_now() const;
  [[nodiscard]] bool is_unconfirmed(JobId job) const;

  void begin(const Task& task);
  void make_change(const Task& task, const Job& job);
  void count_failure(const JobChange& change, const Attempt& attempt);
  void make_repair(const Task& task, const Job& job);
  void probe_guard(const Task& task, const Job& job);
  void restore_age(const Task& touch, const Job& job);
  void owe_touch(const Task& cause, std::optional<std::uint32_t> priority_to_regain);
  void settle(UnconfirmedUpdate unconfirmed);
  void line_up(UnconfirmedUpdate unconfirmed);

  /// `is_new` changes are not made without their intent on the disk.
  void write(const JobChange& change, bool is_new, Continuation continuation);
  [[nodiscard]] Attempt call_and_read_back(const JobChange& change);
  void note_guard(const JobChange& applied, const Job& job);
  void forgo(const Task& task, Outcome outcome, Elapsed closes_job_for);
  std::string read_job(JobId id, std::optional<Job>& job);

  Context& context_;
  JournaledRpc& rpc_;
  Memory& memory_;
  const Links& links_;
};

}  // namespace sjp::actors
