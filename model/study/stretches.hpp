// One period's best setting is often the next one's worst, so a change is also judged in each of
// `stretch_count` equal parts of the period.
#pragma once

#include <bitset>

#include "model/study/study.hpp"

namespace sjp {

using Stretches = std::bitset<stretch_count>;

/// The mean of the replicas.
[[nodiscard]] double mean_in(const RunResult& run, std::size_t stretch, Metric metric);
/// All the seconds that the jobs of those stretches waited.
[[nodiscard]] double waiting_in(const RunResult& run, Stretches stretches);

/// The stretch with the most waiting, and every second one from there down.
[[nodiscard]] Stretches every_second_stretch(const RunResult& today);
/// The so many in a row that have the most waiting.
[[nodiscard]] Stretches busiest_stretches(const RunResult& today, std::size_t count);

/// The change in mean wait in each stretch that has a hundredth of today's waiting or more.
[[nodiscard]] std::vector<std::optional<double>> stretch_changes(const RunResult& run,
                                                                 const RunResult& today);
/// What another period may bring: from the best stretch to the worst.
[[nodiscard]] RelativeChange::Interval later_range(const RunResult& run, const RunResult& today);

}  // namespace sjp
