// Rules `gathering` and `unmanaged-jobs`: which of the waiting jobs the queue plan steers, and
// which it leaves to Slurm.
#pragma once

#include "model/pending/gather/planner.hpp"

namespace sjp {

/// Fills in `entries`, each as waiting or left, with `overflows`, `candidates` and `good_until`.
void line_up(QueuePlan& plan, const Table& table, const QueuePlan* previous);

}  // namespace sjp
