// The states from which most stories begin.
#pragma once

#include "tests/actors/support/world.hpp"

namespace sjp::test {

/// sjpd runs and every node is full. n2 will be free first.
class FullWorld : public World {
 public:
  FullWorld() {
    start();
    for (const std::string node : {"n1", "n2", "n3", "n4"}) {
      fillers_[node] = fill(node, node == "n2" ? day_s : 2 * day_s);
    }
    run_for(8);
  }

  void free(const std::string& node) { cluster.cancel(fillers_.at(node)); }

 private:
  std::map<std::string, JobId> fillers_;
};

/// A job is pinned to n2, to wait for room.
class WaitingWorld : public FullWorld {
 public:
  WaitingWorld() {
    settings.pin.wait_for_room = true;
    reload();
    waiter = submit(ask(8, 8 * gb));
    run_for(8);
    if (where(waiter) != "slim@n2") throw Error("the job is not waiting for n2: " + where(waiter));
  }

  JobId waiter;
};

/// Starts sjpd, and submits a job that the hook pins, since n1 and n2 differ in what they have
/// left. With `loses_room`, every node is reserved before Slurm looks at the job.
inline JobId submit_pinned(World& world, bool loses_room = false) {
  Request other = ask(2, 40 * gb);
  other.nodelist = {"n1"};
  world.cluster.submit({.request = other});
  world.run_for(5);
  world.start();
  if (loses_room) {
    world.cluster.add_reservation({.name = "all",
                                   .start_at = world.cluster.now(),
                                   .parts = {{0, 16}, {1, 16}, {2, 16}, {3, 16}}});
  }
  const JobId job = world.submit(ask(8, 8 * gb));
  if (!world.mark(job).has("pin")) throw Error("the job is not pinned: " + world.where(job));
  return job;
}

}  // namespace sjp::test
