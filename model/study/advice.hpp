// A change that might shorten the waits, and what its replays say of it.
#pragma once

#include "model/study/study.hpp"

namespace sjp {

enum class AdviceKind : std::uint8_t { slurm, sjp, users, hardware };

[[nodiscard]] std::string_view to_string(AdviceKind kind);

struct Proposal {
  AdviceKind kind = AdviceKind::slurm;
  /// An imperative, without a full stop.
  std::string title;
  /// Proposals that turn the same knob exclude one another.
  std::string knob;
  /// As `KEY=VALUE`, for the simulator.
  Names assignments;
  /// The same as sjpsim's flags.
  Names flags;
  /// The lines and commands for the real cluster.
  Names steps;
  /// For the kind `users`: whom it asks.
  std::string user;
};

struct Advice {
  Proposal proposal;
  RelativeChange mean_wait;
  RelativeChange work_weighted_wait;
  double longest_today_s = 0;
  double longest_wait_s = 0;
  /// The change in mean wait in each stretch of the trace, where jobs wait in it.
  std::vector<std::optional<double>> stretches;
  /// Why it does not hold. Empty if it does.
  std::string doubt;
  /// A sentence.
  std::string who_loses;

  [[nodiscard]] bool holds() const { return doubt.empty(); }
};

/// Both runs have the same replicas, with their stretches.
[[nodiscard]] Advice judged(Proposal proposal, const RunResult& run, const RunResult& today);

/// Such as `-31% (27 to 35).`, with the doubt if there is one.
[[nodiscard]] std::string gain_text(const Advice& advice);
/// What becomes of the work-weighted and the longest wait, and who loses.
[[nodiscard]] std::string side_effects_text(const Advice& advice);

/// All that `sjpsim advise` has to say.
struct Counsel {
  /// How well the replay fits the recorded waits.
  std::string fit;
  /// The replay is near enough to the record to say "should".
  bool is_trusted = false;
  /// The best first.
  std::vector<Advice> advice;
  /// The best set of the kinds `slurm` and `sjp` that holds.
  std::optional<Advice> advised;
  /// What the site's caps and shares cost, and what could not be tried, a sentence to each.
  Names costs;
  /// What to do, or why there is nothing to do.
  Names verdict;
  std::size_t candidates = 0;
};

}  // namespace sjp
