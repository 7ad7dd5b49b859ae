// What the journal notes of a cluster by watching it.
#pragma once

#include "model/daemon/journal_event.hpp"
#include "model/placement/scored_table.hpp"

namespace sjp {

/// What a job could be given on a node now: neither allocated, reserved nor promised to a pin.
[[nodiscard]] Tres free_on(const Snapshot& snapshot, const Table& table, NodeIndex node);

[[nodiscard]] Sample sample_of(const Snapshot& snapshot, const Table& table);

/// A look at the queue, with the table that was built from it.
struct Sighting {
  Snapshot snapshot;
  Table table;
};

/// The jobs that were submitted, placed, started or ended between the two. Without `before`, those
/// to which that happened from `since` on. In observe mode, each new job is placed on the earlier
/// table, which does not hold the job itself yet.
[[nodiscard]] std::vector<Event> job_events(const Sighting* before, const Sighting& after,
                                            Time since);

/// `placed`, `pinned`, or the reason for the decline.
[[nodiscard]] std::string outcome_of(const PlacementEvent& placement);

}  // namespace sjp
