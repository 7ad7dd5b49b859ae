// Counts, sizes and lists of resources, as Slurm writes them.
#pragma once

#include "model/slurm/job_request.hpp"

namespace sjp {

/// `12`, `12.0`, or `1.5K` with a K of 1024.
[[nodiscard]] std::optional<std::int32_t> parse_count(std::string_view text);

/// `4000`, `4000M`, `1.50G`, `2T` or `2252800K`, rounded up to whole MB.
[[nodiscard]] std::optional<std::int64_t> parse_size_mb(std::string_view text);

struct TresText {
  std::optional<std::int32_t> cpus;
  std::optional<std::int32_t> nodes;
  std::optional<std::int64_t> mem_mb;
  /// Of all types.
  std::optional<std::int32_t> gpus;
  /// Without those of count zero. A resource with a type is listed under it and without it, but for
  /// GPUs, whose total is `gpus`.
  NamedCounts gres;
  NamedCounts licenses;
};

enum class TresList : std::uint8_t {
  /// `cpu=8,gres/gpu=2,gres/gpu:a100=2,license/matlab=1`: a count without a type is the total.
  accounting,
  /// `gpu:a100:4(S:0,1),gpu:2,mps:100` or `gres/gpu:a100=2`: the counts add up, and default to one.
  gres,
  /// `matlab:10,ansys@server`.
  licenses,
};

/// Nothing if an amount cannot be read.
[[nodiscard]] std::optional<TresText> parse_tres(std::string_view text,
                                                 TresList list = TresList::accounting);

/// Each amount of a list such as `cpu=8,mem=1T,billing=20`, under its name in lower case. Memory
/// is in MB, and an amount of `-1` is left out. Nothing if an amount cannot be read.
[[nodiscard]] std::optional<NamedCounts> parse_amounts(std::string_view text);

struct TresWeight {
  /// In lower case.
  std::string tres;
  /// For memory, of each MB.
  double weight = 0;
};

/// `CPU=1.0,Mem=0.25G,GRES/gpu=2`, where a unit makes the weight that of a GB, say.
[[nodiscard]] std::optional<std::vector<TresWeight>> parse_weights(std::string_view text);

/// A job's `tres_per_*` and `*_per_tres` fields.
struct GresAsked {
  std::string_view per_job;
  std::string_view per_node;
  std::string_view per_socket;
  std::string_view per_task;
  std::string_view cpus_per_tres;
  std::string_view mem_per_tres;
};

/// Sets `gpus` and `gres` of a request that is otherwise filled in, and the CPUs and memory that
/// follow from them. A text that cannot be read stands as a resource that no node has.
void set_gres(Request& request, const GresAsked& asked);

}  // namespace sjp
