// Counts, sizes and generic resources as Slurm's commands print them.
#pragma once

#include <optional>
#include <string_view>

#include "model/slurm/cluster.hpp"

namespace sjp {

/// More than any node or job has, and small enough to multiply by a count.
inline constexpr std::int64_t max_mem_mb = std::int64_t{1} << 40U;
inline constexpr std::int32_t max_count = 1 << 28;

/// `12`, `12.0`, or `1.5K` with a K of 1024.
[[nodiscard]] std::optional<std::int32_t> parse_count(std::string_view text);

/// `4000`, `4000M`, `1.50G`, `2T` or `2252800K`, rounded up to whole MB.
[[nodiscard]] std::optional<std::int64_t> parse_size_mb(std::string_view text);

struct TresText {
  std::optional<std::int32_t> cpus;
  std::optional<std::int32_t> nodes;
  std::optional<std::int64_t> mem_mb;
  std::optional<std::int32_t> gpus;
};

/// `billing=8,cpu=8,gres/gpu:a100=2,mem=64G,node=1`. Typed GPUs add up where no total is given.
[[nodiscard]] std::optional<TresText> parse_tres(std::string_view text);

struct Gres {
  std::int32_t gpus = 0;
  /// The names of the other resources.
  Names others;
};

/// `gpu:a100:4(S:0,1),mps:100`.
[[nodiscard]] std::optional<Gres> parse_gres(std::string_view text);

}  // namespace sjp
