// The actors, wired to their ports. No CAF type shows here.
#pragma once

#include "actors/runtime/command.hpp"
#include "actors/runtime/graph_options.hpp"
#include "model/daemon/poll_schedule.hpp"
#include "model/daemon/ports.hpp"

namespace sjp {

/// Starts at once, by taking back what an earlier run left (rule `rollback`). On the real clock,
/// any thread may call any command, and only `stop` and the destructor block.
class Graph {
 public:
  Graph(const Ports& ports, Settings settings, const GraphOptions& options = {});
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  /// Takes nothing back, and waits for calls in flight, which can take 10 s. A program that
  /// must end promptly exits after `stop` without it.
  ~Graph();

  /// For a reload, and for a change of mode.
  void set_settings(Settings settings);
  /// While paused, the hook stands aside and nothing new is done. Rollbacks go on.
  void set_paused(bool paused);

  /// Each reads the controller afresh, decides, and replies when its changes have been made.
  /// `cycle` has every policy actor decide once, for `--once`.
  void cycle(Reply reply);
  void recheck(Reply reply);
  /// These work in every mode. All but the first are outside the rate limit.
  void release(JobId job, Reply reply);
  void undo(Reply reply);
  void undo_after_crash(Reply reply);
  void evacuate(Names places, Reply reply);

  /// Rule `rollback`: withdraws the table, releases pins, undoes lending and flushes the
  /// journal. Gives up after 10 s without a change made, or 80 s in all. Nothing more is done
  /// afterwards.
  CommandResult stop();

  // The rest is for the virtual clock, on which commands too wait for `run_until`. On the real
  // clock all but `now` throw `std::logic_error`.

  /// Moves the clock to `time` in one step, and runs all that is then due. However many of the
  /// poller's ticks that passes, it polls once.
  void run_until(Elapsed time);
  /// For a port to call: this call takes so long.
  void spend(Elapsed time);
  [[nodiscard]] Elapsed now() const;

  /// The earliest alarm but the poller's, or `forever`.
  [[nodiscard]] Elapsed next_alarm() const;
  /// From then on an actor wants a read of the queue.
  [[nodiscard]] Elapsed next_wanted_read(bool brings_news) const;

 private:
  class Running;
  std::unique_ptr<Running> running_;
};

}  // namespace sjp
