// The changes that are worth a replay, given why a site's jobs wait. Each source has a file, and a
// line in the list of proposals.cpp.
#pragma once

#include "model/study/advice.hpp"
#include "sim/lab/change/cases.hpp"

namespace sjp {

struct Evidence {
  const Inputs& inputs;
  const Scenario& today;
  const Trace& trace;
  const Why& why;

  /// Of all waiting.
  [[nodiscard]] double share_of(std::initializer_list<Cause> causes) const;
  /// Whether those causes make up enough of the waiting to be worth a replay.
  [[nodiscard]] bool suffers_from(std::initializer_list<Cause> causes) const {
    return share_of(causes) >= 0.03;
  }
  /// The waiting is for room, and so turns on the order and the places in which jobs start.
  [[nodiscard]] bool lacks_room() const;
};

using Proposals = std::vector<Proposal>;

/// A source need not fill in the steps that follow from the assignments.
void propose_backfill(const Evidence& site, Proposals& all);
void propose_priorities(const Evidence& site, Proposals& all);
void propose_defaults(const Evidence& site, Proposals& all);
void propose_node_weights(const Evidence& site, Proposals& all);
void propose_placements(const Evidence& site, Proposals& all);
void propose_to_users(const Evidence& site, Proposals& all);
void propose_hardware(const Evidence& site, Proposals& all);

[[nodiscard]] Proposals proposals_for(const Evidence& site);

/// Nodes that are alike in size, in order of their first.
[[nodiscard]] std::vector<std::vector<NodeIndex>> nodes_by_size(const Cluster& cluster);

}  // namespace sjp
