// "Did it help?": the same jobs, replayed with a policy and without it.
#pragma once

#include "model/study/advice.hpp"
#include "model/study/losers.hpp"

namespace sjp {

struct Effect {
  /// Of whichever of the two replays had the policy that the jobs really met.
  Fit fit;
  /// The mean wait, without the policy and with it.
  BeforeAndAfter wait;
  double saved_hours = 0;
  RelativeChange change;
  RelativeChange user_change;
  /// The users who wait longer with it, the worst first.
  std::vector<Loser> delayed;
};

/// Both runs have the same replicas, with their users.
[[nodiscard]] Effect effect_of(const RunResult& with, const RunResult& without, const Fit& fit);

/// What sjp saved and whom it delayed; or what it would have, if it was not `in_force`.
[[nodiscard]] Names effect_sentences(const Effect& effect, bool in_force);

}  // namespace sjp
