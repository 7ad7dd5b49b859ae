// Generic resources as a live controller writes them, such as `gres/gpu:a100:2,shard:4(S:0)`.
#pragma once

#include "model/slurm/job_request.hpp"

namespace sjp {

struct GresCount {
  std::int32_t gpus = 0;
  /// There is a resource other than GPUs, or GPUs of a named type, which not every GPU satisfies.
  bool other = false;
};

/// Takes any text. The `cpu=N` that Slurm puts into `tres_per_task` is no generic resource.
[[nodiscard]] GresCount count_gres(std::string_view text);

/// A job's `tres_per_*` fields.
struct GresAsked {
  std::string_view per_job;
  std::string_view per_node;
  std::string_view per_socket;
  std::string_view per_task;
};

/// Sets `gpus` and `other_gres` of a request whose tasks and nodes are filled in.
void set_gres(Request& request, const GresAsked& asked);

}  // namespace sjp
