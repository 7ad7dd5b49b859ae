// What the two ways past a cap share: who is capped, and what is idle.
#pragma once

#include "model/room/table.hpp"

namespace sjp {

/// Total phi over total CPUs of the managed nodes.
[[nodiscard]] double idle_share(const Snapshot& snapshot, const Table& table);

/// Pending because of a cap on what its user or account has running.
[[nodiscard]] bool is_held_by_cap(const Job& job);

/// A partition's own caps override those of any QOS that a job could have.
[[nodiscard]] bool has_own_caps(const Site& site, const Partition& partition);

/// The jobs that such a cap holds, and that ask for nothing that free room could not give.
[[nodiscard]] std::vector<const Job*> capped_by_priority(const Queue& queue, const Site& site);

struct NodeFit {
  NodeIndex node = 0;
  Tres need;
  double loss = 0;
};

/// Where the job would lose the least phi, of the managed nodes that could start it now.
[[nodiscard]] std::optional<NodeFit> best_fit_now(const Site& site, const Room& room,
                                                  const Job& job, Time now);

}  // namespace sjp
