// Who waits longer under a change.
#pragma once

#include "model/study/study.hpp"

namespace sjp {

struct Loser : GroupChange {
  /// It is beyond chance, though so many groups were tested.
  bool is_sure = false;
};

/// The groups that wait longer by enough to notice. The worst comes first.
[[nodiscard]] std::vector<Loser> losers_by(Grouping grouping, const RunResult& run,
                                           const RunResult& baseline);
/// A sentence on sizes of job and accounts.
[[nodiscard]] std::string who_loses(const RunResult& run, const RunResult& baseline);

}  // namespace sjp
