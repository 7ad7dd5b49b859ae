#pragma once

#include <algorithm>
#include <vector>

namespace sjp::engine {

/// Moves a few sorted items into a long sorted list. It works from the back, so that no item moves
/// twice, and compares far fewer than `std::inplace_merge` does.
template <class Item, class Less>
void merge_in(std::vector<Item>& list, std::vector<Item>& few, Less less) {
  list.resize(list.size() + few.size());
  auto placed = list.end();
  for (auto old_end = placed - std::ssize(few); !few.empty(); few.pop_back()) {
    const auto place = std::upper_bound(list.begin(), old_end, few.back(), less);
    placed = std::move_backward(place, old_end, placed);
    *--placed = few.back();
    old_end = place;
  }
}

}  // namespace sjp::engine
