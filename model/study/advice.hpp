// A change that might shorten the waits, and what its replays say of it.
#pragma once

#include "model/study/doubt.hpp"
#include "model/study/steps.hpp"

namespace sjp {

enum class AdviceKind : std::uint8_t { slurm, sjp, users, hardware };

[[nodiscard]] std::string_view to_string(AdviceKind kind);

/// How near a replay of the site as it is comes to its record.
struct Fit {
  /// The mean waits. There is no recorded one without start times, or at another pace.
  std::optional<double> recorded_s;
  double replayed_s = 0;

  [[nodiscard]] bool is_within(double share) const;
  /// Near enough to say "should", and to give any advice.
  [[nodiscard]] bool is_good() const { return recorded_s && is_within(0.25); }
  [[nodiscard]] bool is_usable() const { return !recorded_s || is_within(0.5); }
  /// A change cannot save waiting that the replay lacks, nor any that the site never had. So a
  /// share of the replay's waiting is this many times that share of the record's.
  [[nodiscard]] double share_replayed() const;
};

struct BeforeAndAfter {
  double before_s = 0;
  double after_s = 0;

  [[nodiscard]] double rise_s() const { return after_s - before_s; }
};

struct AdviceItem {
  AdviceKind kind = AdviceKind::slurm;
  /// For programs, such as `overflow`. A sum has those of its parts, joined by `+`.
  std::string name;
  /// An imperative, without a full stop.
  std::string title;
  /// Its change as sjpsim's flags, and as the lines and commands for the real cluster.
  Names flags;
  Steps steps;
  /// All of its change is in `Advice::advised`.
  bool is_advised = false;

  /// As a share of the recorded wait, in this period; and what another may bring.
  double change = 0;
  RelativeChange::Interval later;
  double saved_hours = 0;
  /// The change in mean wait in each stretch of the trace, where jobs wait in it.
  std::vector<std::optional<double>> stretches;

  RelativeChange user_mean_wait;
  RelativeChange work_weighted_wait;
  BeforeAndAfter longest;
  /// The mean wait of the jobs that no cap held, where caps hold some.
  std::optional<BeforeAndAfter> uncapped;

  Doubt doubt = Doubt::none;
  /// A sentence each. The second is empty unless it saves more than its causes' share.
  std::string who_loses;
  std::string why_more;

  [[nodiscard]] bool holds() const { return doubt == Doubt::none; }
};

/// An item with its figures and its doubt. The runs and `chosen_on` are as for `doubt_about`.
[[nodiscard]] AdviceItem judged(const RunResult& run, const RunResult& today, const Fit& fit,
                                Stretches chosen_on);

/// What can be done about one of the main causes.
struct CauseAnswer {
  Cause cause = Cause::limit;
  double share = 0;
  /// The name of the item that cures it, or empty.
  std::string cure;
  /// Whole sentences.
  std::string text;
};

/// All that `sjpsim advise` has to say.
struct Advice {
  Fit fit;
  /// The record with its causes, or else a replay of the site as it is.
  RunResult explained;
  /// The best first.
  std::vector<AdviceItem> items;
  /// The best set of the kinds `slurm` and `sjp` that holds.
  std::optional<AdviceItem> advised;
  std::vector<CauseAnswer> answers;
  /// What the site's caps and shares cost, and what could not be tried, a sentence to each.
  Names costs;
  /// What to do, or why there is nothing to do.
  Names verdict;
  std::size_t candidates = 0;
  bool is_synthetic = false;
};

}  // namespace sjp
