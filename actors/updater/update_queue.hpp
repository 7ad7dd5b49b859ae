// The changes that wait for the updater, and the order and pace in which it may make them.
#pragma once

#include <map>

#include "actors/runtime/messages.hpp"

namespace sjp::actors {

/// A command that the updater has not yet answered.
struct OpenCommand {
  Command command;
  Promise<CommandResult> promise;
  /// Of a sweep: the updater has yet to look for caps and half-made changes that it left.
  bool awaits_check = false;
  /// Its changes that have no outcome yet.
  std::size_t unconcluded = 0;
  CommandResult result;

  /// The first reason stands.
  void fail(const std::string& reason) {
    if (result.error.empty()) result.error = reason;
  }
};

struct Task {
  JobChange change;
  /// Empty for the updater's own touches and repairs.
  std::optional<ActorId> from;
  Elapsed read_at{0};
  /// It is dropped after this, since the cluster may have moved on.
  Elapsed expires_at = forever;
  /// A touch must follow it.
  bool drops_age = false;
  bool in_any_mode = false;
  /// Outside the rate limit.
  bool urgent = false;
  /// Null for routine work. The command stays open for as long as it has a task.
  OpenCommand* command = nullptr;

  /// Of a repair: the change that was half made.
  std::optional<JobChange> repairs;

  /// Of a touch that restores age: when it is due, and the priority to regain if another may
  /// follow.
  Elapsed due_at{0};
  std::optional<std::uint32_t> priority_to_regain;

  /// For a task that a policy actor proposed: tells its command what came of it.
  void conclude(Outcome outcome, const std::string& error = {}) const;
};

/// Rollbacks go first, then the touches that are due, then new changes.
class UpdateQueue {
 public:
  void add(Task task);
  /// For the next `take`.
  void put_back(Task task);

  /// Drops the routine tasks of that policy actor.
  void withdraw(ActorId from);
  /// Drops all that the policy actors proposed. They propose it again from a fresh view.
  void abandon(const std::string& reason);
  /// Frees the touches that are owed from the rate limit, and makes the command wait for them.
  void hurry_touches(OpenCommand& command);
  [[nodiscard]] bool has_task_of(const OpenCommand& command) const;

  /// The next task that may go now. Those that have expired or lost their job are dropped.
  [[nodiscard]] std::optional<Task> take(Elapsed now, std::size_t per_minute);
  [[nodiscard]] Elapsed next_at(Elapsed now, std::size_t per_minute) const;

  void note_call(Elapsed now) { rate_limit_.record(now); }
  /// No task that was decided on a queue read by then will change this job: each snapshot has one
  /// winner.
  void close_job(JobId job, Elapsed until) { closed_until_[job] = until; }

  [[nodiscard]] std::size_t size() const { return take_backs_.size() + new_changes_.size(); }

  /// How long any task may wait, and so how long a closed job must be remembered.
  static constexpr Elapsed longest_wait = std::chrono::minutes(5);

 private:
  using Line = std::deque<Task>;

  Line& line_of(const Task& task);
  [[nodiscard]] Elapsed may_go_at(const Task& task, Elapsed now, std::size_t per_minute) const;
  /// Whether the task is dropped instead of going or waiting.
  [[nodiscard]] bool drops(const Task& task, Elapsed now, Elapsed may_go) const;

  Line take_backs_;
  /// By `due_at`.
  Line touches_;
  Line new_changes_;
  RateLimit rate_limit_;
  std::map<JobId, Elapsed> closed_until_;
  Elapsed pruned_at_{0};
};

}  // namespace sjp::actors
