#include "actors/updater/update_queue.hpp"

#include <algorithm>

namespace sjp::actors {

void Task::conclude(Outcome outcome, const std::string& error) const {
  if (command == nullptr || !from) return;
  CommandResult& result = command->result;
  const bool applied = outcome == Outcome::applied || outcome == Outcome::rehearsed;
  ++(applied ? result.applied : outcome == Outcome::refused ? result.refused : result.failed);
  --command->unconcluded;
  command->fail(error);
  if (applied && command->command.on_applied) command->command.on_applied();
}

UpdateQueue::Line& UpdateQueue::line_of(const Task& task) {
  if (task.change.kind == ChangeKind::touch) return touches_;
  return takes_back(task.change.kind) ? take_backs_ : new_changes_;
}

void UpdateQueue::add(Task task) {
  Line& line = line_of(task);
  auto place = line.end();
  if (&line == &touches_) {
    place = std::ranges::upper_bound(line, task.due_at, {}, &Task::due_at);
  } else if (task.command) {
    // Someone waits for it, so it must not stand behind routine work that the rate limit holds.
    place = std::ranges::partition_point(line, &Task::command);
  }
  line.insert(place, std::move(task));
}

void UpdateQueue::put_back(Task task) {
  Line& line = line_of(task);
  // Each read of a half-made change asks for its repair again, but only one try is owed.
  if (task.repairs) {
    std::erase_if(
        line, [&](const Task& old) { return old.repairs && old.change.job == task.change.job; });
  }
  line.push_front(std::move(task));
}

void UpdateQueue::withdraw(ActorId from) {
  for (Line* line : {&take_backs_, &new_changes_}) {
    std::erase_if(*line, [from](const Task& task) { return task.from == from && !task.command; });
  }
}

void UpdateQueue::abandon(const std::string& reason) {
  for (Line* line : {&take_backs_, &new_changes_}) {
    for (const Task& task : *line) task.conclude(Outcome::failed, reason);
    line->clear();
  }
}

void UpdateQueue::hurry_touches(OpenCommand& command) {
  // The second tries would outlast a stop, and Slurm restores the age by itself in the end.
  std::erase_if(touches_, [](const Task& touch) { return !touch.priority_to_regain; });
  for (Task& touch : touches_) {
    touch.urgent = true;
    touch.command = &command;
  }
}

bool UpdateQueue::has_task_of(const OpenCommand& command) const {
  return std::ranges::any_of(
      std::array{&take_backs_, &touches_, &new_changes_}, [&](const Line* line) {
        return std::ranges::find(*line, &command, &Task::command) != line->end();
      });
}

Elapsed UpdateQueue::may_go_at(const Task& task, Elapsed now, std::size_t per_minute) const {
  if (task.urgent) return std::max(now, task.due_at);
  // A new change leaves room for the touches that are owed, its own among them.
  const bool is_new = task.change.kind != ChangeKind::touch && !takes_back(task.change.kind);
  const std::size_t calls = is_new ? 1 + touches_.size() + (task.drops_age ? 1 : 0) : 1;
  return std::max(task.due_at, rate_limit_.fits_at(now, per_minute, calls));
}

bool UpdateQueue::drops(const Task& task, Elapsed now, Elapsed may_go) const {
  if (!task.from) return false;
  const auto closed = closed_until_.find(task.change.job);
  if (closed != closed_until_.end() && task.read_at <= closed->second) {
    task.conclude(Outcome::refused);
  } else if (now > task.expires_at) {
    task.conclude(Outcome::failed, "the controller was too slow, and the decision went stale");
  } else if (may_go > now && task.command) {
    task.conclude(Outcome::failed, "general.max_updates_per_minute has been reached");
  } else {
    return may_go > task.expires_at;
  }
  return true;
}

std::optional<Task> UpdateQueue::take(Elapsed now, std::size_t per_minute) {
  if (now - pruned_at_ > longest_wait) {
    std::erase_if(closed_until_,
                  [now](const auto& job) { return job.second + longest_wait < now; });
    pruned_at_ = now;
  }
  for (Line* line : {&take_backs_, &touches_, &new_changes_}) {
    while (!line->empty()) {
      const Elapsed may_go = may_go_at(line->front(), now, per_minute);
      if (drops(line->front(), now, may_go)) {
        line->pop_front();
        continue;
      }
      if (may_go > now) break;
      Task task = std::move(line->front());
      line->pop_front();
      return task;
    }
  }
  return std::nullopt;
}

Elapsed UpdateQueue::next_at(Elapsed now, std::size_t per_minute) const {
  Elapsed next = forever;
  for (const Line* line : {&take_backs_, &touches_, &new_changes_}) {
    if (line->empty()) continue;
    const Task& task = line->front();
    const Elapsed may_go = may_go_at(task, now, per_minute);
    const bool is_dropped = task.from && (task.command || may_go > task.expires_at);
    next = std::min(next, is_dropped ? now : may_go);
  }
  return next;
}

}  // namespace sjp::actors
