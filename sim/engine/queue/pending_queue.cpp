#include "sim/engine/queue/pending_queue.hpp"

#include "sim/engine/util/hash.hpp"

namespace sjp::engine {
namespace {

/// Below this many, lines without members are worth keeping for the next job like them.
constexpr std::size_t least_lines_kept = 4096;

auto rank_of(const PendingEntry& entry) { return std::pair(entry.rank_at, entry.order); }

std::span<PendingEntry> entries_of(PendingLine& line) {
  return std::span(line.entries).subspan(line.first);
}

void count_limit(PendingLine& line, Seconds limit_s) {
  if (line.shortest_count == 0 || limit_s < line.shortest_s) {
    line.shortest_s = limit_s;
    line.shortest_count = 0;
  }
  if (limit_s == line.shortest_s) ++line.shortest_count;
}

}  // namespace

std::uint32_t PendingQueue::rank_in_queue(const Owner& owner,
                                          const PartitionRequest& option) const {
  constexpr std::uint32_t above_all_else = 1U << 31U;
  const auto tier = static_cast<std::uint32_t>(std::clamp(option.tier, 0, 0xffff));
  return (option.shape.reservation.empty() ? 0 : above_all_else) |
         (preemption_.level_of(owner.qos) << 16U) | tier;
}

std::size_t PendingQueue::KeyHash::operator()(const LineKey& key) const noexcept {
  return hash_of(std::hash<const void*>{}(key.demand), std::hash<const void*>{}(key.owner),
                 key.bias + key.array + key.het_job, key.fixed_age_s + key.limit_s);
}

PendingLine& PendingQueue::join(const LineKey& key,
                                const std::shared_ptr<const SizedRequest>& demand) {
  auto found = all_.find(key);
  if (found == all_.end()) {
    found = all_.try_emplace(key, PendingLine{.key = key, .demand = demand}).first;
    read_caps(found->second);
    for (const auto& stray : demand->strays)
      found->second.strays.push_back({.option = stray.get(),
                                      .rank = rank_in_queue(*key.owner, *stray),
                                      .holder = key.owner->in(stray->partition).holder});
  }
  PendingLine& line = found->second;
  ++line.members;
  if (all_.size() >= forget_at_size_) {
    order_.forget();
    std::erase_if(all_, [](const auto& entry) { return entry.second.members == 0; });
    forget_at_size_ = least_lines_kept + (2 * all_.size());
  }
  return line;
}

void PendingQueue::read_caps(PendingLine& line) {
  line.lanes.clear();
  for (const std::shared_ptr<const PartitionRequest>& option : line.demand->options) {
    Lane lane = {.option = option.get(),
                 .caps = caps_on(accounts_, line.key, *option),
                 .rank = rank_in_queue(*line.key.owner, *option),
                 .holder = line.key.owner->in(option->partition).holder,
                 .user = line.key.owner->user,
                 .machine = &machine_};
    has_caps_ = has_caps_ || !lane.caps.empty() || !option->shape.reservation.empty();
    line.least_cpus = std::min(line.least_cpus, option->shape.cpus);
    line.lanes.push_back(std::move(lane));
  }
}

void PendingQueue::reread_caps() {
  order_.forget();
  for (auto& [key, line] : all_) read_caps(line);
}

void PendingQueue::enqueue(PendingLine& line, const PendingEntry& entry) {
  count_limit(line, entry.limit_s);
  if (line.entries.empty()) {
    line.position = lines_.size();
    lines_.push_back(&line);
    order_.note_moved(line);
  } else if (rank_of(entry) < rank_of(line.entries.back())) {
    const auto first = line.entries.begin() + static_cast<std::ptrdiff_t>(line.first);
    line.entries.insert(
        std::ranges::upper_bound(first, line.entries.end(), rank_of(entry), {}, rank_of), entry);
    order_.note_moved(line);
    return;
  }
  line.entries.push_back(entry);
}

void PendingQueue::mark_gone(PendingLine& line, std::size_t position) {
  line.entries[position].is_gone = true;
  if (line.gone_until == 0) untidy_.push_back(&line);
  line.gone_until = std::max(line.gone_until, position + 1);
}

void PendingQueue::remove(PendingLine& line, const PendingEntry& entry) {
  const std::span<PendingEntry> entries = entries_of(line);
  const auto found = std::ranges::lower_bound(entries, rank_of(entry), {}, rank_of);
  mark_gone(line, line.first + static_cast<std::size_t>(found - entries.begin()));
  tidy();
}

void PendingQueue::tidy() {
  for (PendingLine* line : untidy_) tidy(*line);
  untidy_.clear();
}

void PendingQueue::tidy(PendingLine& line) {
  order_.note_moved(line);
  // Jobs mostly leave from near the front, so the gaps are closed from there.
  std::size_t kept_from = line.gone_until;
  for (std::size_t at = line.gone_until; at-- > line.first;) {
    if (!line.entries[at].is_gone) {
      line.entries[--kept_from] = line.entries[at];
    } else if (line.entries[at].limit_s == line.shortest_s) {
      --line.shortest_count;
    }
  }
  line.first = kept_from;
  line.gone_until = 0;
  if (2 * line.first >= line.entries.size()) {
    line.entries.erase(line.entries.begin(),
                       line.entries.begin() + static_cast<std::ptrdiff_t>(line.first));
    line.first = 0;
  }
  if (line.entries.empty()) {
    lines_.back()->position = line.position;
    lines_[line.position] = lines_.back();
    lines_.pop_back();
  } else if (line.shortest_count == 0) {
    for (const PendingEntry& entry : entries_of(line)) count_limit(line, entry.limit_s);
  }
}

}  // namespace sjp::engine
