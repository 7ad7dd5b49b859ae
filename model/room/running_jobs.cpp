#include "model/room/running_jobs.hpp"

#include <algorithm>
#include <tuple>

namespace sjp {
namespace {

bool is_released_before(const Booking& one, const Booking& other) {
  const auto key = [](const Booking& hold) {
    return std::tie(hold.node, hold.until, hold.held.cpus, hold.held.mem_mb, hold.held.gpus,
                    hold.held.gres);
  };
  return key(one) < key(other);
}

/// Changes to a sorted list.
template <class Item>
struct ListEdits {
  std::vector<std::pair<Item, std::int32_t>> edits;

  /// With `sign` -1, the item must be in the list.
  void note(const Item& item, std::int32_t sign) { edits.emplace_back(item, sign); }

  template <class Less>
  std::vector<Item> applied_to(const std::vector<Item>& list, Less less) {
    std::ranges::sort(edits, less, &std::pair<Item, std::int32_t>::first);
    std::vector<Item> result;
    result.reserve(list.size() + edits.size());
    auto kept = list.begin();
    for (const auto& [item, sign] : edits) {
      const auto place = std::lower_bound(kept, list.end(), item, less);
      result.insert(result.end(), kept, place);
      kept = sign > 0 ? place : place + 1;
      if (sign > 0) result.push_back(item);
    }
    result.insert(result.end(), kept, list.end());
    return result;
  }
};

void add_use(std::vector<CapUse>& uses, const CapUse& more) {
  const auto key = [](const CapUse& use) { return std::tie(use.qos, use.account, use.uid); };
  const auto use = std::ranges::lower_bound(uses, key(more), {}, key);
  if (use == uses.end() || key(*use) != key(more)) {
    uses.insert(use, more);
  } else {
    use->cpus += more.cpus;
    if (use->cpus == 0) uses.erase(use);
  }
}

/// Counts the job's CPUs under its own QOS and its partition's, where they cap them.
void count_under_caps(std::vector<CapUse>& uses, const JobDetail& job, std::int32_t sign,
                      const Site& site) {
  const Request& request = job.request;
  std::int32_t cpus = 0;
  for (const NodeAllocation& share : job.shares) cpus += sign * share.held.cpus;
  const auto count_under = [&](const Qos* qos) {
    if (qos == nullptr || qos->cpu_caps == CpuCaps{} || cpus == 0) return;
    add_use(uses, {.qos = qos->name, .uid = request.uid, .cpus = cpus});
    if (!request.account.empty())
      add_use(uses, {.qos = qos->name, .account = request.account, .cpus = cpus});
  };
  const Qos* own = site.accounting.find_qos(request.qos);
  count_under(own);
  if (request.partitions.empty()) return;
  if (const auto index = site.cluster.find_partition(request.partitions.front())) {
    const Qos* partitions = site.accounting.find_qos(site.cluster.partitions[*index].qos);
    if (partitions != own) count_under(partitions);
  }
}

}  // namespace

void sort_releases(std::vector<Booking>& releases) {
  std::ranges::sort(releases, is_released_before);
}

RunningJobs running_jobs(const RunningJobs& known, const Queue& before, const Queue& after,
                         const Site& site) {
  RunningJobs running{.cap_use = known.cap_use, .in_reservations = known.in_reservations};
  ListEdits<RunningJobs::End> ends;
  ListEdits<Booking> releases;
  const auto count = [&](const Job* job, std::int32_t sign) {
    if (job == nullptr || job->state != JobState::running) return;
    const JobDetail& detail = *job->detail;
    const std::string_view reservation = detail.request.reservation;
    const Time ends_at =
        std::min(detail.start_at + detail.request.time_limit_s.value_or(unlimited), never);
    if (!reservation.empty() && sign < 0) {
      std::erase_if(running.in_reservations,
                    [&](const auto& use) { return use.first.data() == reservation.data(); });
    }
    for (const NodeAllocation& share : detail.shares) {
      ends.note({share.node, ends_at}, sign);
      if (!reservation.empty() && sign > 0)
        running.in_reservations.emplace_back(reservation, share);
      if (reservation.empty() && site.settings.pin.wait_for_room)
        releases.note({.node = share.node, .until = ends_at, .held = share.held}, sign);
    }
    count_under_caps(running.cap_use, detail, sign, site);
  };
  for_each_changed_job(before, after, [&](const Job* was, const Job* is) {
    count(was, -1);
    count(is, 1);
  });
  running.ends = ends.applied_to(known.ends, std::less());
  running.releases = releases.applied_to(known.releases, is_released_before);
  return running;
}

}  // namespace sjp
