#pragma once

#include <deque>

#include "model/placement/candidates.hpp"
#include "model/placement/place.hpp"

namespace sjp {

/// `place` as the hook runs it: it obeys the mode, and charges its own pins to their nodes until
/// the table has seen them (rule `claims`).
class Placer {
 public:
  /// An empty table makes it decline with `no table`.
  void set_table(Table table);

  [[nodiscard]] Placement place(const Request& request, Time now);

  [[nodiscard]] const Table& table() const { return table_; }

 private:
  struct Claim {
    std::string node;
    /// In the present table's cluster.
    std::optional<NodeIndex> index;
    Tres held;
    Time made_at = 0;
    Time ends_at = 0;
    bool waits = false;
  };

  void refresh_room(Time now);
  void charge(const Claim& claim, Time now);

  Table table_;
  std::deque<Claim> claims_;
  /// The table's room less the claims, good until `room_good_until_`.
  Room room_;
  Time room_good_until_ = 0;
  ColumnCache columns_;
};

}  // namespace sjp
