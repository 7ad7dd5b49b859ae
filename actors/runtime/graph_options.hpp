// How the actors are run.
#pragma once

namespace sjp {

struct GraphOptions {
  /// No threads: the actors run inside `Graph::run_until` and `Graph::stop`, deterministically.
  bool virtual_clock = false;
  /// Every interval is divided by this, to go with a calendar that runs as much faster.
  double speed = 1;
  /// Decide and journal, but write nothing to the controller and publish no table.
  bool dry_run = false;
  bool start_paused = false;
  /// For a program that gives one command and ends. No actor then changes a job unasked, which the
  /// command would not count, and which would spoil its own change to that job.
  bool only_on_command = false;
  /// For a replay in which the hook sees no job. The other policy actors would find nothing to do.
  bool only_lends = false;
  /// On the virtual clock, false makes `run_until` throw what an actor threw.
  bool restarts_actors = true;
};

}  // namespace sjp
