#include "model/lending/ledger.hpp"

#include <algorithm>

#include "model/lending/loan_room.hpp"
#include "model/room/queue_summary.hpp"

namespace sjp {

void JobCaps::add(const Holding& held, bool is_lent, std::int32_t jobs) const {
  for (const Cap& cap : caps_) {
    if (!is_lent || cap.counts_loans)
      (is_lent ? cap.use->lent : cap.use->own) += jobs * cap.meter.read(held, {});
  }
}

bool JobCaps::allow_alone(const Holding& held, Seconds limit_s) const {
  const auto is_within = [&](const Cap& cap) { return cap.meter.read(held, {}) <= cap.most; };
  return limit_s <= max_wall_s_ && std::ranges::all_of(caps_, is_within) &&
         std::ranges::all_of(on_one_job_, is_within);
}

bool JobCaps::allow(const Holding& held, std::int64_t loans_count) const {
  return std::ranges::all_of(caps_, [&](const Cap& cap) {
    const std::int64_t asks = cap.meter.read(held, {});
    return asks == 0 || asks <= cap.most - cap.use->own - (loans_count * cap.use->lent);
  });
}

std::int32_t JobCaps::allowed_of(std::int32_t jobs, const Holding& held) const {
  for (const Cap& cap : caps_) {
    const std::int64_t asks = cap.meter.read(held, {});
    const std::int64_t left = std::max<std::int64_t>(cap.most - cap.use->own, 0);
    if (asks > 0) jobs = static_cast<std::int32_t>(std::min<std::int64_t>(jobs, left / asks));
  }
  return jobs;
}

bool JobCaps::count_loans() const { return std::ranges::any_of(caps_, &Cap::counts_loans); }

void JobCaps::note_owed(const Holding& held) const {
  for (const Cap& cap : caps_)
    cap.use->has_owed_job |= cap.meter.read(held, {}) > cap.most - cap.use->own - cap.use->lent;
}

bool JobCaps::has_owed_job() const {
  return std::ranges::any_of(caps_, [](const Cap& cap) { return cap.use->has_owed_job; });
}

void JobCaps::forget_owed() const {
  for (const Cap& cap : caps_) cap.use->has_owed_job = false;
}

const JobCaps& Ledger::caps_of(const Request& request, const std::string& qos,
                               PartitionIndex partition) {
  std::vector<Known>& own = by_user_[request.uid];
  for (const Known& known : own) {
    if (known.partition == partition && known.alone == nullptr && known.qos == qos &&
        known.account == request.account)
      return *known.caps;
  }
  own.push_back({partition, nullptr, request.account, qos,
                 std::make_unique<const JobCaps>(work_out(request, qos, partition))});
  return *own.back().caps;
}

const JobCaps& Ledger::caps_under(const Qos& qos, const Request& request) {
  std::vector<Known>& own = by_user_[request.uid];
  for (const Known& known : own) {
    if (known.alone == &qos && known.account == request.account) return *known.caps;
  }
  auto caps = std::make_unique<JobCaps>();
  for (const TresLimit& limit : with_those_on_one_job(running_caps(qos), qos.limits, *caps))
    add_cap(*caps, &qos, limit, request, true);
  own.push_back({.alone = &qos, .account = request.account, .caps = std::move(caps)});
  return *own.back().caps;
}

void Ledger::add_cap(JobCaps& caps, const void* holder, const TresLimit& limit,
                     const Request& request, bool counts_loans) {
  using enum TresLimit::Scope;
  if (!limit.is_on_room()) return;
  const std::string whom = limit.scope == user      ? std::to_string(request.uid)
                           : limit.scope == account ? request.account
                                                    : "";
  (limit.scope == job ? caps.on_one_job_ : caps.caps_)
      .push_back({.use = &uses_[{holder, limit.scope, whom, limit.tres}],
                  .meter = Meter(site_.cluster, limit.tres),
                  .most = limit.most,
                  .counts_loans = counts_loans});
}

std::vector<TresLimit> Ledger::with_those_on_one_job(std::vector<TresLimit> all,
                                                     const Limits& limits, JobCaps& caps) {
  constexpr auto job = TresLimit::Scope::job;
  if (caps.max_wall_s_ == unlimited) caps.max_wall_s_ = limits.max_wall_s;
  if (limits.cpus_per_job != no_cap) all.push_back({job, "cpu", false, limits.cpus_per_job});
  std::ranges::copy_if(limits.others, std::back_inserter(all),
                       [](const TresLimit& one) { return one.scope == job; });
  return all;
}

JobCaps Ledger::work_out(const Request& request, const std::string& qos, PartitionIndex partition) {
  using enum TresLimit::Scope;
  JobCaps result;
  if (!site_.cluster.enforces_limits) return result;
  std::vector<TresLimit> set_by_qos;
  const auto add = [&](const void* holder, TresLimit limit, bool counts_loans) {
    if (std::ranges::any_of(set_by_qos, [&](const TresLimit& one) { return one.is_like(limit); }))
      limit.most = std::numeric_limits<std::int64_t>::max();
    add_cap(result, holder, limit, request, counts_loans);
  };
  const Accounting& accounting = site_.accounting;
  const Qos* const of_partition = accounting.find_qos(site_.cluster.partitions[partition].qos);
  for (const Qos* one : qos_in_force(accounting.find_qos(qos), of_partition)) {
    for (const TresLimit& limit : with_those_on_one_job(running_caps(*one), one->limits, result)) {
      add(one, limit, one == of_partition);
      set_by_qos.push_back(limit);
    }
  }
  // A QOS's cap on an account's jobs overrides the association's on a user's, too.
  if (std::ranges::any_of(set_by_qos,
                          [](const auto& one) { return one.is_like({account, "jobs"}); }))
    set_by_qos.push_back({user, "jobs"});
  (void)any_level(site_, submitter_of(site_, request), [&](const Association& level) {
    std::vector<TresLimit> limits = running_caps(level.limits);
    if (!level.user.empty())
      limits = with_those_on_one_job(std::move(limits), level.limits, result);
    for (const TresLimit& limit : limits) {
      if (limit.scope == group || !level.user.empty()) add(&level, limit, true);
    }
    return false;
  });
  return result;
}

Holding holding_of(const JobDetail& detail, const Cluster& cluster) {
  return {.tres = size_of(detail, cluster),
          .nodes = std::max(
              {static_cast<std::int32_t>(detail.shares.size()), detail.request.min_nodes, 1})};
}

bool would_be_capped(const Snapshot& snapshot, const Site& site, Request request,
                     PartitionIndex partition) {
  Ledger ledger(site);
  for (const Job& job : snapshot.queue->jobs) {
    const JobDetail& detail = *job.detail;
    if (job.state != JobState::running || detail.request.partitions.empty()) continue;
    const auto where = site.cluster.find_partition(detail.request.partitions[0]);
    if (!where) continue;
    const bool is_lent = is_on_loan(job);
    ledger.caps_of(detail.request, is_lent ? detail.mark.qos->own : detail.request.qos, *where)
        .add(holding_of(detail, site.cluster), is_lent);
  }
  const Submitter submitter = submitter_of(site, request);
  const std::string qos(submitter.qos);
  request.account = std::string(submitter.account);
  return !ledger.caps_of(request, qos, partition)
              .allow_with_loans(expected_in(site, partition, request));
}

}  // namespace sjp
