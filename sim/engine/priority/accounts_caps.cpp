// The side of the accounts that knows which limits are in force for a job, and what they are
// called.
#include <algorithm>

#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"
#include "sim/engine/priority/accounts.hpp"

namespace sjp::engine {
namespace {

using Scope = TresLimit::Scope;
using Key = FurtherLimit::Key;

/// Of the limits on accrual of a QOS, the lowest then applies. Before, the first that is set.
constexpr SlurmVersion lowest_accrual_since = {.year = 24, .month = 5};

/// The caps on CPUs are there even if they are not set, since the pulse may set them.
std::vector<TresLimit> listed(const Qos& qos) {
  Qos uncapped = qos;
  uncapped.cpu_caps = {};
  std::vector<TresLimit> all = running_caps(uncapped);
  const auto most_of = [](std::int32_t cap) { return cap == no_cap ? Cap::none : cap; };
  all.push_back({Scope::account, "cpu", false, most_of(qos.cpu_caps.per_account)});
  all.push_back({Scope::user, "cpu", false, most_of(qos.cpu_caps.per_user)});
  return all;
}

/// `GrpWall` is a budget of jobs times minutes.
std::vector<TresLimit> budgets_of(const Limits& limits) {
  std::vector<TresLimit> all;
  for (const FurtherLimit& one : limits.further) {
    if (one.is_budget())
      all.push_back({Scope::group, one.key == Key::grp_wall ? "jobs" : one.tres, true, one.amount});
  }
  return all;
}

/// In the order in which Slurm looks at them.
std::vector<TresLimit> accrual_limits_of(const Limits& limits) {
  std::vector<TresLimit> all;
  for (const auto& [key, scope] : {std::pair(Key::grp_jobs_accrue, Scope::group),
                                   std::pair(Key::jobs_accrue_per_account, Scope::account),
                                   std::pair(Key::jobs_accrue_per_user, Scope::user)}) {
    const auto found = std::ranges::find(limits.further, key, &FurtherLimit::key);
    if (found != limits.further.end()) all.push_back({scope, "jobs", false, found->amount});
  }
  return all;
}

bool is_among(const TresLimit& limit, const std::vector<TresLimit>& others) {
  return std::ranges::any_of(others, [&](const TresLimit& other) { return other.is_like(limit); });
}

std::string budget_text(const TresLimit& limit) {
  if (limit.tres == "jobs") return "GrpWall=" + slurm_duration_text(limit.most * minute_s);
  return "GrpTRESMins=" + limit.tres + "=" + std::to_string(limit.most);
}

}  // namespace

std::vector<const Qos*> Accounts::qos_in_force(const Owner& owner, PartitionIndex partition) const {
  return sjp::qos_in_force(owner.qos, accounting_.find_qos(cluster_.partitions[partition].qos));
}

std::uint32_t Accounts::whom_of(const Owner& owner, Scope scope) const {
  if (scope == Scope::account) return members_[owner.association].parent;
  return scope == Scope::user ? owner.user : 0;
}

Cap Accounts::cap_of(const TresLimit& limit, const Qos* qos, std::uint32_t whom, Counted counted) {
  if (limit.run_minutes && counted == Counted::held) counted = Counted::run_minutes;
  Cap cap = {.use = &uses_[{qos, limit.scope, whom, limit.tres, counted}],
             .most = limit.most,
             .meter = Meter(cluster_, limit.tres)};
  if (limit.run_minutes) {
    cap.most = std::min(limit.most, Cap::none / minute_s) * minute_s;
    if (cap.use->timed != nullptr) return cap;
    const bool is_budget = counted == Counted::spent;
    const bool is_safe = !is_budget || cluster_.enforces_safely;
    cap.use->timed = &timed_uses_.add({.amount = &cap.use->amount,
                                       .is_budget = is_budget,
                                       .counts_request = is_safe,
                                       .counts_left = is_safe && limit.tres != "jobs",
                                       .decays = qos == nullptr || !qos->has_flag("NoDecay")});
  } else if (limit.tres == "cpu" && limit.scope != Scope::group) {
    cap.reason = limit.scope == Scope::user ? Reason::user_cpu_cap : Reason::account_cpu_cap;
  } else if ((limit.scope != Scope::group || qos == nullptr) && limit.is_on_room()) {
    cap.reason = Reason::running_cap;
  }
  return cap;
}

void Accounts::add_caps(const Owner& owner, PartitionIndex partition, Counted counted,
                        std::vector<Cap>& all) {
  const bool of_budgets = counted == Counted::spent;
  // Slurm applies the first that is set of the partition's QOS, the job's and the association.
  std::vector<TresLimit> in_force;
  for (const Qos* qos : qos_in_force(owner, partition)) {
    for (TresLimit& limit : of_budgets ? budgets_of(qos->limits) : listed(*qos)) {
      if (is_among(limit, in_force)) limit.most = Cap::none;
      if (limit.most != Cap::none) in_force.push_back(limit);
      all.push_back(cap_of(limit, qos, whom_of(owner, limit.scope), counted));
    }
  }
  // The group limits of every account above apply, so each is weighed against the QOS alone.
  const std::uint32_t own = owner.in(partition).association;
  for (std::uint32_t at = own; at != no_parent; at = members_[at].parent) {
    const Limits& limits = limits_of(at, partition);
    for (TresLimit& limit : of_budgets ? budgets_of(limits) : running_caps(limits)) {
      if (limit.scope != Scope::group && at != own) continue;
      if (is_among(limit, in_force)) limit.most = Cap::none;
      all.push_back(cap_of(limit, nullptr, at, counted));
    }
  }
}

std::vector<Cap> Accounts::caps(const Owner& owner, PartitionIndex partition) {
  if (!cluster_.enforces_limits) return {};
  const auto [known, is_new] = known_caps_[&owner].try_emplace(partition);
  std::vector<Cap>& all = known->second;
  if (!is_new) return all;
  // A budget comes first, since lifting any other cap would not help.
  if (has_budgets_) add_caps(owner, partition, Counted::spent, all);
  add_caps(owner, partition, Counted::held, all);
  if (owner.qos == nullptr || !caps_run_time_) return all;
  for (Cap& cap : all) {
    cap.usage_factor = owner.qos->usage_factor;
    cap.weighs_request = owner.qos->has_flag("UsageFactorSafe");
  }
  return all;
}

std::vector<Cap> Accounts::accrual_caps(const Owner& owner, PartitionIndex partition) {
  std::vector<Cap> all;
  // A partition's QOS plays no part in them.
  if (owner.qos != nullptr) {
    for (const TresLimit& limit : accrual_limits_of(owner.qos->limits))
      all.push_back(cap_of(limit, owner.qos, whom_of(owner, limit.scope), Counted::accruing));
  }
  const std::uint32_t own = owner.in(partition).association;
  std::size_t first_holders = all.size();
  for (std::uint32_t at = own; at != no_parent; at = members_[at].parent) {
    for (const TresLimit& limit : accrual_limits_of(limits_of(at, partition))) {
      if (limit.scope == Scope::group || at == own)
        all.push_back(cap_of(limit, nullptr, at, Counted::accruing));
    }
    if (first_holders == 0) first_holders = all.size();
  }
  if (cluster_.version >= lowest_accrual_since && !all.empty()) {
    const std::span candidates = std::span(all).first(first_holders);
    std::swap(all.front(), *std::ranges::min_element(candidates, {}, &Cap::most));
  }
  return all;
}

Cap Accounts::license_cap(const std::string& name) {
  const auto all = std::ranges::find(cluster_.licenses, name, &NamedCount::name);
  Cap cap = cap_of({Scope::group, "license/" + name, false, all->count}, nullptr, no_parent,
                   Counted::held);
  cap.reason = Reason::licenses;
  return cap;
}

Cap Accounts::throttle_cap(std::uint32_t array, std::int32_t most_tasks) {
  return {.use = &array_uses_[array], .most = most_tasks, .reason = Reason::throttle};
}

void Accounts::lift_budget(const Cap& cap) {
  constexpr std::int64_t ample_minutes = Cap::none / minute_s;
  known_caps_.clear();
  const UseKey& key =
      std::ranges::find(uses_, cap.use, [](const auto& one) { return &one.second; })->first;
  const auto& [qos, scope, whom, tres, counted] = key;
  Limits& limits =
      qos != nullptr
          ? accounting_.qos[static_cast<std::size_t>(qos - accounting_.qos.data())].limits
          : accounting_
                .associations[static_cast<std::size_t>(members_[whom].association -
                                                       accounting_.associations.data())]
                .limits;
  for (FurtherLimit& one : limits.further) {
    if (one.is_budget() && one.tres == (tres == "jobs" ? "" : tres)) one.amount = ample_minutes;
  }
}

std::string Accounts::name_of(const Cap& cap) const {
  const auto found = std::ranges::find(uses_, cap.use, [](const auto& one) { return &one.second; });
  if (found == uses_.end()) return {};
  const auto& [qos, scope, whom, tres, counted] = found->first;
  if (cap.reason == Reason::licenses) return tres.substr(tres.find('/') + 1);
  const bool is_timed = cap.use->timed != nullptr;
  const TresLimit limit = {scope, tres, is_timed, cap.most / (is_timed ? minute_s : 1)};
  return cap_words(cap.is_budget() ? budget_text(limit) : to_string(limit), limit, qos,
                   qos == nullptr ? members_[whom].association : nullptr);
}

std::string cap_words(std::string text, const TresLimit& limit, const Qos* qos,
                      const Association* association) {
  if (qos != nullptr) return text + " of the QOS " + qos->name;
  if (limit.scope == TresLimit::Scope::user) text = "MaxJobs=" + std::to_string(limit.most);
  return text + (association->user.empty() ? " of the account " : " of a user in the account ") +
         association->account +
         (association->partition.empty() ? "" : " and the partition " + association->partition);
}

void Accounts::add_past_use(const Owner& owner, PartitionIndex partition, const Holding& held,
                            const NamedCounts& licenses, Period period) {
  if (!has_budgets_) return;
  for (const Cap& cap : caps(owner, partition)) {
    if (!cap.is_budget()) continue;
    const auto amount = static_cast<double>(cap.meter.read(held, licenses));
    timed_uses_.add_past(*cap.use->timed, amount * cap.usage_factor, period);
  }
}

bool Accounts::has_own_job_limits(const Owner& owner) const {
  const Association* const own = members_[owner.association].association;
  if (own == nullptr || !owner.tied.empty()) return own != nullptr;
  const Limits& limits = own->limits;
  return limits.cpus_per_job != no_cap || limits.max_wall_s != unlimited ||
         std::ranges::count(limits.others, Scope::job, &TresLimit::scope) > 0;
}

Limits Accounts::job_limits(const Owner& owner, PartitionIndex partition) const {
  Limits result;
  if (!cluster_.enforces_limits) return result;
  const auto apply = [&result](const Limits& limits) {
    if (result.cpus_per_job == no_cap) result.cpus_per_job = limits.cpus_per_job;
    if (result.max_wall_s == unlimited) result.max_wall_s = limits.max_wall_s;
    result.further.insert(result.further.end(), limits.further.begin(), limits.further.end());
    for (const TresLimit& limit : limits.others) {
      if (limit.scope == Scope::job && !is_among(limit, result.others))
        result.others.push_back(limit);
    }
  };
  for (const Qos* qos : qos_in_force(owner, partition)) apply(qos->limits);
  apply(limits_of(owner.in(partition).association, partition));
  return result;
}

}  // namespace sjp::engine
