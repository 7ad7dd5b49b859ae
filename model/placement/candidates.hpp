// The room that one job sees in the partitions open to it, and what each would cost (rule
// `buckets`).
#pragma once

#include <deque>

#include <forward_list>
#include "model/placement/eligibility.hpp"
#include "model/placement/score/score.hpp"
#include "model/room/free_resources.hpp"

namespace sjp {

/// The scored nodes of one kind in one partition that have a free CPU.
struct NodeGroup {
  /// A position in `Eligibility::options`.
  std::size_t option = 0;
  /// What the job would hold on one of them, if it could.
  std::optional<Tres> need;
  const FreeColumns& columns;
};

/// Parallel to `Eligibility::options`: the least loss, or `no_room_loss`.
using Costs = std::vector<double>;

struct Candidates {
  const Table& table;
  const Room& room;
  const Eligibility& eligible;
  Time now = 0;
  /// Rule `weights`: Slurm would not keep to these groups by itself.
  bool needs_a_pin = false;
  /// In order of option.
  std::vector<NodeGroup> groups;
  /// What the groups refer to, where there is no `ColumnCache`.
  std::forward_list<FreeColumns> own_columns;

  /// The job's own loss on each node of a group that has a need.
  void losses(const NodeGroup& group, std::vector<double>& losses) const;
  /// For a job of this shape, or without one for the job itself.
  [[nodiscard]] Costs costs(const std::optional<Tres>& shape = std::nullopt) const;
  /// How many nodes of the option have room for the job, counted up to `most`.
  [[nodiscard]] std::int32_t nodes_with_room(std::size_t option, std::int32_t most) const;
};

/// The columns of one room, kept from job to job, since filling them costs more than scoring.
class ColumnCache {
 public:
  [[nodiscard]] const FreeColumns& of(const NodeKind& kind, const Tres& capacity, const Room& room);
  /// Memory for a job's own columns, good until the next job. `nth` is at most one past the last.
  [[nodiscard]] FreeColumns& scratch(std::size_t nth);
  /// Follows a node that has lost room.
  void update(NodeIndex node, const Room& room);
  /// For any other change to the room, or to the site.
  void forget();

 private:
  struct Entry {
    const NodeKind* kind = nullptr;
    FreeColumns columns;
  };

  /// Those past `used_` are kept only for their memory.
  std::deque<Entry> entries_;
  std::size_t used_ = 0;
  std::deque<FreeColumns> scratch_;
};

[[nodiscard]] Candidates candidates_now(const Table& table, const Room& room,
                                        const Eligibility& eligible, std::uint32_t priority,
                                        Time now, ColumnCache* kept = nullptr);

/// One empty node of each kind.
[[nodiscard]] Candidates candidates_when_empty(const Table& table, const Eligibility& eligible,
                                               Time now);

/// The positions of the cheapest cost and of all within `tolerance` x `cpus` of it.
[[nodiscard]] std::vector<std::size_t> cheap_enough(const Costs& costs, double tolerance,
                                                    std::int32_t cpus);

}  // namespace sjp
