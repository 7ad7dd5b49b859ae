// libslurm's functions that free a reply leave out some of its texts, which ones by release. In
// 22.05 that is every job's AdminComment, so a daemon would lose each mark at each read.
#pragma once

#include "io/slurm/versions.hpp"

namespace sjp::slurm {

void free_jobs(job_info_msg_t* reply);
void free_nodes(node_info_msg_t* reply);
void free_partitions(partition_info_msg_t* reply);
void free_reservations(reserve_info_msg_t* reply);

}  // namespace sjp::slurm
