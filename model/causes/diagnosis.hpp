// Gives each waiting job of one moment its cause.
#pragma once

#include "model/causes/rivals.hpp"

namespace sjp {

/// For jobs that are alone in the queue. With room, their cause is `latency`.
[[nodiscard]] Diagnosis diagnosis_of(const Moment& moment, const PendingJobs& pending);

/// The same beside the others, as `diagnose` found them.
[[nodiscard]] Diagnosis diagnosis_of(const Moment& moment, const PendingJobs& pending,
                                     Rivals& rivals);

/// Gives each its diagnosis.
Rivals diagnose(const Moment& moment, std::span<PendingJobs> queue);

}  // namespace sjp
