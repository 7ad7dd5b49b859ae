#include "sim/replay/port/dormancy.hpp"

namespace sjp::engine {
namespace {

/// The first that is refused, and one for rounding.
constexpr std::size_t awake_beyond = 2;

/// Of the caps that lending knows. Nothing if a partition has none.
std::optional<std::size_t> admitted_at_once(const PendingLine& line) {
  std::int64_t most = 0;
  for (const Lane& lane : line.lanes) {
    std::int64_t admitted = Cap::none;
    for (const Cap& cap : lane.caps) {
      if (cap.most != Cap::none && cap.asks > 0 && is_capped({.reason = cap.reason}))
        admitted = std::min(admitted, cap.most / cap.asks);
    }
    most = std::max(most, admitted);
  }
  return most == Cap::none ? std::nullopt : std::optional(static_cast<std::size_t>(most));
}

}  // namespace

bool Dormancy::Membership::is_dormant(JobId id) const {
  return kind != nullptr && kind->dormant.contains(id);
}

Dormancy::Membership Dormancy::join(JobId id, JobSlot slot, const JobDetail& detail) {
  const PendingLine& line = engine_.line_of(slot);
  const Mark& mark = detail.mark;
  // A short line is not worth the keeping.
  constexpr std::size_t long_line = 32;
  if (most_changes_ == 0 || line.entries.size() - line.first < long_line || line.key.het_job != 0 ||
      detail.eligible_at > engine_.now() || !mark.was.empty() || !detail.request.nodelist.empty())
    return {};
  const std::optional<std::size_t> within_caps = admitted_at_once(line);
  if (!within_caps) return {};

  const Key key = {&line, *detail.request.time_limit_s};
  const auto [entry, is_new] = kinds_.try_emplace(
      key, Kind{.key = key, .within_caps = *within_caps, .cpus = std::max(line.least_cpus, 1)});
  Kind& kind = entry->second;
  if (!is_new && (id < kind.last || detail.eligible_at < kind.last_eligible_at)) return {};
  kind.last = id;
  kind.last_eligible_at = detail.eligible_at;
  kind.is_marked |= !detail.request.admin_comment.empty();
  if (kind.dormant.empty() && kind.awake < kind.within_caps + awake_beyond) {
    ++kind.awake;
  } else {
    kind.dormant.emplace_hint(kind.dormant.end(), id, slot);
  }
  return {&kind};
}

void Dormancy::leave(Membership& membership, JobId id) {
  Kind* const kind = std::exchange(membership.kind, nullptr);
  if (kind == nullptr) return;
  if (kind->dormant.erase(id) == 0) --kind->awake;
  if (kind->awake == 0 && kind->dormant.empty()) kinds_.erase(Key(kind->key));
}

std::size_t Dormancy::reach_in(const Kind& kind) const {
  auto with_room =
      static_cast<std::size_t>(engine_.machine().allocations().free_cpus() / kind.cpus);
  const Reason reason = engine_.reason(kind.dormant.begin()->second);
  if (!kind.is_marked || reason == Reason::none || is_capped({.reason = reason})) {
    with_room = std::min(with_room, most_changes_);
  } else if (engine_.conf().cluster.partitions.size() > 1) {
    // Each may be widened, however long the line.
    return kind.awake + kind.dormant.size();
  }
  return kind.within_caps + with_room + awake_beyond;
}

std::vector<JobId> Dormancy::wake() {
  std::vector<JobId> woken;
  for (auto& [key, kind] : kinds_) {
    if (kind.dormant.empty()) continue;
    for (const std::size_t reach = reach_in(kind); kind.awake < reach && !kind.dormant.empty();
         ++kind.awake)
      woken.push_back(kind.dormant.extract(kind.dormant.begin()).key());
  }
  return woken;
}

}  // namespace sjp::engine
