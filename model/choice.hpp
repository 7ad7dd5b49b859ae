// Rules 6, 9, 12 and 13: from what a job may use and the room there is, to what it gets.
#pragma once

#include "model/node_choice.hpp"

namespace sjp {

struct Choice {
  /// By falling tier. Empty if there is no room and no setting says to place the job anyway.
  std::vector<PartitionIndex> partitions;
  bool has_room = false;
  /// Where the job should run, pinned or not.
  std::optional<NodePick> pick;
  /// The partitions that the job has while it is pinned to that node; empty without a pin.
  std::vector<PartitionIndex> pinned_in;

  [[nodiscard]] bool pins() const { return !pinned_in.empty(); }
};

/// `priority` is zero for a new job.
[[nodiscard]] Choice choose(const Table& table, const Room& room, const Offer& offer,
                            std::uint32_t priority, Time now, Explanation* explanation = nullptr,
                            KeptSpots* kept = nullptr);

/// The mark of a job that is given this choice. `asked` is the user's `-p`.
[[nodiscard]] Mark mark_of(const Table& table, const Offer& offer, const Choice& choice,
                           const Names& asked, Time now);

/// `place`, over other room than the table's own. A reason in `no_pin` withholds the pin.
[[nodiscard]] Placement place_in(const Table& table, const Room& room, const Request& request,
                                 std::string_view no_pin, Time now, Explanation* explanation,
                                 KeptSpots* kept = nullptr);

}  // namespace sjp
