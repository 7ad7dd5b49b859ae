// From what a job may use and the room there is, to what it gets.
#pragma once

#include "model/placement/place.hpp"
#include "model/placement/select_node.hpp"

namespace sjp {

struct Choice {
  /// By falling tier. Empty if there is no room and no setting says to place the job anyway.
  std::vector<PartitionIndex> partitions;
  bool has_room = false;
  /// Where the job should run, pinned or not.
  std::optional<NodePick> pick;
  /// The partitions that the job has while it is pinned to that node; empty without a pin.
  std::vector<PartitionIndex> pinned_in;
  /// In place of `pick`, under rule `partitions-only`.
  std::vector<NodeAllocation> shares;

  [[nodiscard]] bool pins() const { return !pinned_in.empty(); }
};

[[nodiscard]] inline bool shares_nodes(const Partition& partition) {
  return !partition.exclusive_user && partition.over_subscribe != OverSubscribe::exclusive;
}

/// `priority` is zero for a new job.
[[nodiscard]] Choice choose(const Table& table, const Room& room, const Eligibility& eligible,
                            std::uint32_t priority, Time now, Explanation* explanation = nullptr,
                            ColumnCache* kept = nullptr);

/// The mark of a job that is given this choice. `asked` is the user's `-p`.
[[nodiscard]] Mark mark_of(const Table& table, const Eligibility& eligible, const Choice& choice,
                           const Names& asked, Time now);

/// What a caller knows that the table does not.
struct HookView {
  const Room& room;
  /// A reason here withholds the pin.
  std::string_view no_pin;
  ColumnCache* kept = nullptr;
};

[[nodiscard]] Placement place_from(const HookView& hook, const Table& table, const Request& request,
                                   Time now, Explanation* explanation);

}  // namespace sjp
