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

void add_use(std::vector<RunningJobs::UnderCap>& uses, const RunningJobs::UnderCap& more) {
  const auto key = [](const RunningJobs::UnderCap& use) {
    return std::tuple(use.qos, use.uid,
                      use.of_account ? std::string_view(use.of_account->request.account) : "");
  };
  const auto use = std::ranges::lower_bound(uses, key(more), {}, key);
  if (use == uses.end() || key(*use) != key(more)) {
    uses.insert(use, more);
  } else {
    use->cpus += more.cpus;
    if (use->cpus == 0) uses.erase(use);
  }
}

/// Counts the job's CPUs under its own QOS and its partition's, where they cap them.
void count_under_caps(std::vector<RunningJobs::UnderCap>& uses, const Job& job, std::int32_t sign,
                      const Site& site) {
  const Request& request = job.detail->request;
  std::int32_t cpus = 0;
  for (const NodeAllocation& share : job.detail->shares) cpus += sign * share.held.cpus;
  const auto count_under = [&](const Qos* qos) {
    if (qos == nullptr || cpus == 0) return;
    if (qos->cpu_caps.per_user != no_cap) add_use(uses, {qos, nullptr, request.uid, cpus});
    if (qos->cpu_caps.per_account != no_cap && !request.account.empty())
      add_use(uses, {qos, job.detail, 0, cpus});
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
                         const Site& site, Learning learning) {
  RunningJobs running{.under_caps = known.under_caps, .in_reservations = known.in_reservations};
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
      if (learning.busy_until) ends.note({share.node, ends_at}, sign);
      if (!reservation.empty() && sign > 0)
        running.in_reservations.emplace_back(reservation, share);
      if (reservation.empty() && site.settings.pin.wait_for_room)
        releases.note({.node = share.node, .until = ends_at, .held = share.held}, sign);
    }
    if (site.settings.pin.enabled) count_under_caps(running.under_caps, *job, sign, site);
  };
  before.jobs.for_each_change_to(after.jobs, [&](const Job* was, const Job* is) {
    count(was, -1);
    count(is, 1);
  });
  running.ends = ends.applied_to(known.ends, std::less());
  running.releases = releases.applied_to(known.releases, is_released_before);
  return running;
}

std::vector<CapUse> uses_near_caps(const RunningJobs& running, const Site& site) {
  std::int32_t node_cpus = 0;
  for (const PartitionFacts& partition : site.partitions) {
    for (const NodeKind& kind : partition.kinds)
      node_cpus = std::max(node_cpus, site.cluster.nodes[kind.example].capacity.cpus);
  }
  std::vector<CapUse> near;
  for (const auto& [qos, of_account, uid, cpus] : running.under_caps) {
    if (cpus > (of_account ? qos->cpu_caps.per_account : qos->cpu_caps.per_user) - node_cpus)
      near.push_back({qos->name, of_account ? of_account->request.account : "", uid, cpus});
  }
  std::ranges::sort(near);
  return near;
}

}  // namespace sjp
