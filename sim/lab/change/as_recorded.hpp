// Where a record overrules today's slurm.conf, and where a change overrules the record.
#pragma once

#include "sim/lab/change/cases.hpp"

namespace sjp {

/// A partition in which jobs started was up then, unless one of the edits sets its state.
void reopen_partitions(const Change& edits, Case& run);

/// A job that held whole nodes or cores because of a setting gets what it asked for, in a run that
/// changes that setting. One that held no memory gets next to none.
void resize_jobs(const SlurmConfText& site, bool is_changed, Case& run);

}  // namespace sjp
