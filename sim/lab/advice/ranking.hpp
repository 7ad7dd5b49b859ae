// Which of several changes to advise first.
#pragma once

#include "sim/lab/advice/candidates.hpp"

namespace sjp {

/// A candidate, and what its replays say of it.
struct Judged {
  AdviceCandidate candidate;
  AdviceItem item;
};

/// Whether the first change of the mean wait is enough below the second to be worth more burden.
[[nodiscard]] bool is_clearly_better(double change, double other);

/// The best first. Those that hold come before the rest, and among them changes to Slurm or sjp.
/// Of two that gain alike, the lesser burden comes first.
void rank(std::vector<Judged>& all);

}  // namespace sjp
