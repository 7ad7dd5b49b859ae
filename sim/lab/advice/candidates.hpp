// The changes that are worth a replay, given why a site's jobs wait. Each source has a file, and a
// line in the list of candidates.cpp.
#pragma once

#include <functional>

#include "model/study/advice.hpp"
#include "sim/lab/change/cases.hpp"

namespace sjp {

/// How much a change asks of a site, from the least. Of two that gain alike, the earlier wins.
enum class Burden : std::uint8_t {
  setting,
  /// Users notice it, and may have to adapt.
  default_for_users,
  caps,
  submit_script,
  /// A job that is larger than any in the trace could be shut out.
  new_cap,
  daemon,
  daemon_with_less_margin,
};

using Causes = std::vector<Cause>;

/// The waiting is for room, and so turns on the order and the places in which jobs start.
[[nodiscard]] Causes lack_of_room();

struct AdviceCandidate {
  AdviceKind kind = AdviceKind::slurm;
  /// As in `AdviceItem`. Of several with one name, only the best is shown.
  std::string name;
  /// An imperative, without a full stop.
  std::string title;
  Causes cures = lack_of_room();
  Burden burden = Burden::setting;
  Change change;
  /// What it turns, beyond its name. Two that turn the same are never added up.
  Names knobs;
  /// Sentences to be read before its steps.
  Names notes;
  /// For the kind `users`: the note to mail, given the change's replays and today's.
  std::function<std::string(const RunResult& run, const RunResult& today)> letter;

  /// Lending and its rivals, which are shown side by side whatever they gain.
  [[nodiscard]] bool eases_caps() const { return std::ranges::count(knobs, "caps") > 0; }
};

/// The site as it is, and why its jobs wait.
struct SiteToday {
  const SlurmConfText& conf;
  const Scenario& today;
  const Trace& trace;
  const Why& why;

  /// Of all waiting.
  [[nodiscard]] double share_of(const Causes& causes) const;
  /// Whether those causes make up enough of the waiting to be worth a replay.
  [[nodiscard]] bool suffers_from(const Causes& causes) const { return share_of(causes) >= 0.03; }
  [[nodiscard]] bool lacks_room() const { return suffers_from(lack_of_room()); }
  /// The groups in which those causes make up a hundredth of all waiting or more, the most first.
  [[nodiscard]] Names suffering(Grouping grouping, const Causes& causes) const;
  /// The same for partitions, but for those that slurm.conf lacks.
  [[nodiscard]] std::vector<const Partition*> partitions_with(const Causes& causes) const;
};

using AdviceCandidates = std::vector<AdviceCandidate>;

void propose_backfill(const SiteToday& site, AdviceCandidates& all);
void propose_priorities(const SiteToday& site, AdviceCandidates& all);
void propose_defaults(const SiteToday& site, AdviceCandidates& all);
void propose_sharing(const SiteToday& site, AdviceCandidates& all);
void propose_node_weights(const SiteToday& site, AdviceCandidates& all);
void propose_caps(const SiteToday& site, AdviceCandidates& all);
void propose_overflow(const SiteToday& site, AdviceCandidates& all);
void propose_listing(const SiteToday& site, AdviceCandidates& all);
void propose_sjp(const SiteToday& site, AdviceCandidates& all);
void propose_to_users(const SiteToday& site, AdviceCandidates& all);
void propose_hardware(const SiteToday& site, AdviceCandidates& all);

[[nodiscard]] AdviceCandidates candidates_for(const SiteToday& site);

/// What the sources know of a cause beyond their candidates, a sentence each.
[[nodiscard]] Names remarks_on_caps(const SiteToday& site);
[[nodiscard]] Names remarks_on_listing(const SiteToday& site);

}  // namespace sjp
