// A scoring rule says what a job would waste on each node, in CPUs. Less is better.
#pragma once

#include <algorithm>
#include <span>

#include "model/placement/score/vectors.hpp"
#include "model/room/table.hpp"

namespace sjp {

/// Nodes of one kind and their room, in columns so that a rule's loop can use vector instructions.
struct FreeColumns {
  Tres capacity;
  std::vector<NodeIndex> nodes;
  std::vector<double> cpus;
  std::vector<double> mem_mb;
  std::vector<double> gpus;

  [[nodiscard]] bool covers(std::size_t row, const Tres& need) const {
    // Written without a branch, so that a loop over nodes can use vector instructions.
    const double spare_cpus = cpus[row] - need.cpus;
    const double spare_mb = mem_mb[row] - static_cast<double>(need.mem_mb);
    const double spare_gpus = gpus[row] - need.gpus;
    const double least = spare_cpus < spare_mb ? spare_cpus : spare_mb;
    return (least < spare_gpus ? least : spare_gpus) >= 0;
  }
  [[nodiscard]] Tres free(std::size_t row) const {
    return {.cpus = static_cast<std::int32_t>(cpus[row]),
            .gpus = static_cast<std::int32_t>(gpus[row]),
            .mem_mb = static_cast<std::int64_t>(mem_mb[row])};
  }
};

struct Scoring {
  const PolicySettings& policy;
  const Load& load;
  const Room& room;
  Time now = 0;
  Tres need;
  Seconds limit_s = 0;
};

/// Adds to each loss. What it adds for a node that lacks room is ignored.
using ScoreRule = void (*)(const Scoring& scoring, const FreeColumns& columns,
                           std::span<double> losses);

void score_phi(const Scoring& scoring, const FreeColumns& columns, std::span<double> losses);
void score_best_fit(const Scoring& scoring, const FreeColumns& columns, std::span<double> losses);
void score_alignment(const Scoring& scoring, const FreeColumns& columns, std::span<double> losses);
void score_fragmentation(const Scoring& scoring, const FreeColumns& columns,
                         std::span<double> losses);
void score_gaps(const Scoring& scoring, const FreeColumns& columns, std::span<double> losses);
void score_snug(const Scoring& scoring, const FreeColumns& columns, std::span<double> losses);
void score_sparing(const Scoring& scoring, const FreeColumns& columns, std::span<double> losses);
void score_gpus(const Scoring& scoring, const FreeColumns& columns, std::span<double> losses);

/// A rule that `policy.score` may name.
struct NamedRule {
  std::string_view name;
  ScoreRule rule = nullptr;
  Learning learns;
  /// It only picks the node, from any tier, and leaves the job every partition open to it.
  bool keeps_all_partitions = false;
  /// A pin must beat the fullest node with room, which is about what Slurm would take, and not only
  /// the worst.
  bool rivals_slurm = false;
};

[[nodiscard]] const NamedRule& rule_of(const PolicySettings& policy);

inline constexpr double no_room_loss = std::numeric_limits<double>::infinity();
/// Losses closer than this differ only by rounding.
inline constexpr double loss_noise = 1e-9;

/// A loss for each node under the rule that the policy names; `no_room_loss` where there is none.
void score(const Scoring& scoring, const FreeColumns& columns, std::vector<double>& losses);

/// What `policy.score` may be.
[[nodiscard]] Names score_names();

}  // namespace sjp
