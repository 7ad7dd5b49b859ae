// A set of nodes as a bitmap. Sets that meet in one operation are of one machine.
#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "model/slurm/tres.hpp"

namespace sjp {

class NodeSet {
 public:
  using Word = std::uint64_t;
  static constexpr NodeIndex word_bits = 64;

  NodeSet() = default;
  explicit NodeSet(std::size_t nodes) : words_((nodes + word_bits - 1) / word_bits) {}
  NodeSet(std::size_t nodes, std::span<const NodeIndex> members) : NodeSet(nodes) {
    for (const NodeIndex node : members) insert(node);
  }

  bool operator==(const NodeSet&) const = default;

  [[nodiscard]] std::span<Word> words() { return words_; }
  [[nodiscard]] std::span<const Word> words() const { return words_; }

  [[nodiscard]] bool contains(NodeIndex node) const {
    return (words_[node / word_bits] & bit(node)) != 0;
  }
  void insert(NodeIndex node) { words_[node / word_bits] |= bit(node); }
  void erase(NodeIndex node) { words_[node / word_bits] &= ~bit(node); }
  void assign(NodeIndex node, bool member) { member ? insert(node) : erase(node); }
  void clear() { std::ranges::fill(words_, 0); }

  [[nodiscard]] bool empty() const { return !has_at_least(1); }
  [[nodiscard]] bool has_at_least(std::int32_t count) const {
    for (const Word word : words_) {
      if (word == 0) continue;
      if (count <= 1) return true;
      count -= ones_in(word);
      if (count <= 0) return true;
    }
    return count <= 0;
  }
  [[nodiscard]] bool contains_all(std::span<const NodeIndex> nodes) const {
    return std::ranges::all_of(nodes, [this](NodeIndex node) { return contains(node); });
  }

  void assign_both(const NodeSet& one, const NodeSet& other) {
    words_.resize(one.words_.size());
    for (std::size_t at = 0; at < words_.size(); ++at) {
      words_[at] = one.words_[at] & other.words_[at];
    }
  }
  NodeSet& operator&=(const NodeSet& other) {
    assign_both(*this, other);
    return *this;
  }
  NodeSet& operator|=(const NodeSet& other) {
    for (std::size_t at = 0; at < words_.size(); ++at) words_[at] |= other.words_[at];
    return *this;
  }
  NodeSet& operator-=(const NodeSet& other) {
    for (std::size_t at = 0; at < words_.size(); ++at) words_[at] &= ~other.words_[at];
    return *this;
  }

  /// Visits in ascending order the nodes that are also in `other`, until `found` says true.
  template <class Found>
  bool any_also_in(const NodeSet& other, Found found) const {
    for (NodeIndex at = 0; at < words_.size(); ++at) {
      for (Word word = words_[at] & other.words_[at]; word != 0; word &= word - 1) {
        if (found((at * word_bits) + static_cast<NodeIndex>(std::countr_zero(word)))) return true;
      }
    }
    return false;
  }
  template <class Visit>
  void for_each_also_in(const NodeSet& other, Visit visit) const {
    any_also_in(other, [&visit](NodeIndex node) {
      visit(node);
      return false;
    });
  }
  template <class Visit>
  void for_each(Visit visit) const {
    for_each_also_in(*this, visit);
  }

 private:
  /// `std::popcount` is a library call unless the build may assume the instruction.
  static std::int32_t ones_in(Word word) {
    word -= (word >> 1U) & 0x5555555555555555U;
    word = (word & 0x3333333333333333U) + ((word >> 2U) & 0x3333333333333333U);
    word = (word + (word >> 4U)) & 0x0f0f0f0f0f0f0f0fU;
    return static_cast<std::int32_t>((word * 0x0101010101010101U) >> 56U);
  }
  static Word bit(NodeIndex node) { return Word{1} << (node % word_bits); }

  std::vector<Word> words_;
};

}  // namespace sjp
