// Whether a gain is real. `advise` and `tune` ask only here.
#pragma once

#include "model/study/study.hpp"

namespace sjp {

/// A change of less than this share of a wait goes unnoticed.
inline constexpr double noticeable_share = 0.05;

/// Whether to speak of it: its interval excludes zero or, without one, it rounds to a percent.
[[nodiscard]] bool is_difference(const RelativeChange& change);

/// It may be chance, and yet a change of a tenth cannot be ruled out.
[[nodiscard]] bool needs_more_replicas(const RelativeChange& change);

/// A fall that would be worth a line in a site's files. A search, with its few replicas, asks no
/// more of what it goes on with.
[[nodiscard]] bool is_worthwhile(double share);

/// It is worthwhile, and beyond chance.
[[nodiscard]] bool is_real_gain(const RelativeChange& change);

/// A large share of a few seconds is no reason to change a cluster.
[[nodiscard]] bool jobs_hardly_wait(const RunResult& today);

}  // namespace sjp
