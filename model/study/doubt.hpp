// Whether an item of advice holds, and if not, why.
#pragma once

#include "model/study/stretches.hpp"

namespace sjp {

/// In the order in which they are tested.
enum class Doubt : std::uint8_t {
  none,
  kills_jobs,
  unchecked,
  refuses_jobs,
  loses_work,
  no_gain,
  chance,
  one_stretch,
  not_elsewhere,
  bad_stretch,
  users_pay,
  large_jobs_pay,
  longest_wait,
};

struct DoubtInfo {
  std::string_view name;
  /// It follows "but".
  std::string_view words;
};

[[nodiscard]] DoubtInfo info_of(Doubt doubt);

/// All but the first two, which no replay shows. Both runs have the same replicas, with their
/// stretches. The change was picked for its gain in `chosen_on`.
[[nodiscard]] Doubt doubt_about(const RunResult& run, const RunResult& today, Stretches chosen_on);

}  // namespace sjp
