// A change that might shorten the waits, and what its replays say of it.
#pragma once

#include "model/study/study.hpp"

namespace sjp {

enum class AdviceKind : std::uint8_t { slurm, sjp, users, hardware };

[[nodiscard]] std::string_view to_string(AdviceKind kind);

struct AdviceItem {
  AdviceKind kind = AdviceKind::slurm;
  /// An imperative, without a full stop.
  std::string title;
  /// Its change as sjpsim's flags, and as the lines and commands for the real cluster.
  Names flags;
  Names steps;
  /// All of its change is in `Advice::advised`.
  bool is_advised = false;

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

/// An item with its figures and its doubt. Both runs have the same replicas, with their stretches.
[[nodiscard]] AdviceItem judged(const RunResult& run, const RunResult& today);

/// Those that wait longer beyond chance, and by enough to notice. The worst comes first.
[[nodiscard]] std::vector<GroupChange> losers_by(Grouping grouping, const RunResult& run,
                                                 const RunResult& today);

/// Such as `-31% (27 to 35).`, with the doubt if there is one.
[[nodiscard]] std::string gain_text(const AdviceItem& item);
/// What becomes of the work-weighted and the longest wait, and who loses.
[[nodiscard]] std::string side_effects_text(const AdviceItem& item);

/// All that `sjpsim advise` has to say.
struct Advice {
  /// How well the replay fits the recorded waits.
  std::string fit;
  /// The replay is near enough to the record to say "should".
  bool is_trusted = false;
  /// The best first.
  std::vector<AdviceItem> items;
  /// The best set of the kinds `slurm` and `sjp` that holds.
  std::optional<AdviceItem> advised;
  /// What the site's caps and shares cost, and what could not be tried, a sentence to each.
  Names costs;
  /// What to do, or why there is nothing to do.
  Names verdict;
  std::size_t candidates = 0;
};

/// For `Advice::verdict`, once the items are ranked.
[[nodiscard]] Names advice_verdict(const Advice& advice, const Why& why);

}  // namespace sjp
