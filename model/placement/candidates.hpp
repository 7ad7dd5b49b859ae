// The room that one job sees in the partitions open to it, and what each would cost (rule 6).
#pragma once

#include <deque>

#include "model/placement/eligibility.hpp"
#include "model/placement/free_resources.hpp"
#include "model/placement/score/score.hpp"

namespace sjp {

/// The scored nodes of one kind in one partition that have a free CPU.
struct Patch {
  /// A position in `Offer::options`.
  std::size_t option = 0;
  /// What the job would hold on one of them, if it could.
  std::optional<Resources> need;
  /// The spots are those of a `KeptSpots` where this job sees them unchanged, or else its own.
  const Spots* kept = nullptr;
  Spots own;

  [[nodiscard]] const Spots& spots() const { return kept != nullptr ? *kept : own; }
};

/// Leaves its columns to the thread's next survey.
struct Patches : std::vector<Patch> {
  Patches() = default;
  Patches(Patches&&) = default;
  ~Patches();
};

/// Parallel to `Offer::options`: the least loss, or `no_room_loss`.
using Costs = std::vector<double>;

struct Survey {
  const Table& table;
  const Room& room;
  const Offer& offer;
  Time now = 0;
  /// In order of option.
  Patches patches;

  /// The job's own loss at each spot of a patch that has a need.
  void losses(const Patch& patch, std::vector<double>& losses) const;
  /// For a job of this shape, or without one for the job itself.
  [[nodiscard]] Costs costs(const std::optional<Resources>& shape = std::nullopt) const;
  /// How many nodes of the option have room for the job, counted up to `most`.
  [[nodiscard]] std::int32_t nodes_with_room(std::size_t option, std::int32_t most) const;
};

/// The spots of one room, kept from survey to survey, since gathering them costs more than scoring.
class KeptSpots {
 public:
  [[nodiscard]] const Spots& of(const NodeKind& kind, const Resources& capacity, const Room& room);
  /// Follows a node that has lost room.
  void update(NodeIndex node, const Room& room);
  /// For any other change to the room, or to the site.
  void forget();

 private:
  struct Entry {
    const NodeKind* kind = nullptr;
    Spots spots;
  };

  /// Those past `used_` are kept only for their memory.
  std::deque<Entry> entries_;
  std::size_t used_ = 0;
};

[[nodiscard]] Survey survey_room(const Table& table, const Room& room, const Offer& offer,
                                 std::uint32_t priority, Time now, KeptSpots* kept = nullptr);

/// One empty node of each kind.
[[nodiscard]] Survey survey_empty_cluster(const Table& table, const Offer& offer, Time now);

/// The positions of the cheapest cost and of all within `tolerance` x `cpus` of it.
[[nodiscard]] std::vector<std::size_t> cheap_enough(const Costs& costs, double tolerance,
                                                    std::int32_t cpus);

}  // namespace sjp
