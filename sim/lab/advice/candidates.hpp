// The changes that are worth a replay, given why a site's jobs wait. Each source has a file, and a
// line in the list of candidates.cpp.
#pragma once

#include "model/study/advice.hpp"
#include "sim/lab/change/cases.hpp"

namespace sjp {

struct AdviceCandidate {
  AdviceKind kind = AdviceKind::slurm;
  /// An imperative, without a full stop.
  std::string title;
  /// Candidates that turn the same knob exclude one another.
  std::string knob;
  Change change;
  /// What to do before the steps that follow from the change.
  Names first_steps;
  /// For the kind `users`: the note to mail, given the change's replays and today's.
  std::function<std::string(const RunResult& run, const RunResult& today)> note;
};

/// The site as it is, and why its jobs wait.
struct SiteToday {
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

using AdviceCandidates = std::vector<AdviceCandidate>;

void propose_backfill(const SiteToday& site, AdviceCandidates& all);
void propose_priorities(const SiteToday& site, AdviceCandidates& all);
void propose_defaults(const SiteToday& site, AdviceCandidates& all);
void propose_node_weights(const SiteToday& site, AdviceCandidates& all);
void propose_placements(const SiteToday& site, AdviceCandidates& all);
void propose_to_users(const SiteToday& site, AdviceCandidates& all);
void propose_hardware(const SiteToday& site, AdviceCandidates& all);

[[nodiscard]] AdviceCandidates candidates_for(const SiteToday& site);

/// Nodes that are alike in size, in order of their first.
[[nodiscard]] std::vector<std::vector<NodeIndex>> nodes_by_size(const Cluster& cluster);

}  // namespace sjp
