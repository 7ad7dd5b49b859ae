#include "sim/engine/priority/accounts.hpp"

#include <algorithm>

#include "model/slurm/access.hpp"
#include "model/util/strings.hpp"

namespace sjp::engine {
namespace {

/// Deeper than any real tree of accounts: it only stops parents that form a loop.
constexpr int max_account_depth = 64;

std::optional<std::uint32_t> shares_of(const Association* association) {
  if (association == nullptr) return 1;
  return association->shares_of_parent ? std::nullopt : std::optional(association->shares);
}

using Scope = TresLimit::Scope;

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

bool is_among(const TresLimit& limit, const std::vector<TresLimit>& others) {
  return std::ranges::any_of(others, [&](const TresLimit& other) { return other.is_like(limit); });
}

bool has_run_minutes(const Limits& limits) {
  return std::ranges::any_of(limits.others, &TresLimit::run_minutes);
}

}  // namespace

Accounts::Accounts(Accounting accounting, const Cluster& cluster, FairShare& fair_share)
    : accounting_(std::move(accounting)), cluster_(cluster), fair_share_(fair_share) {
  caps_run_time_ =
      cluster.enforces_limits &&
      (std::ranges::any_of(accounting_.qos, has_run_minutes, &Qos::limits) ||
       std::ranges::any_of(accounting_.associations, has_run_minutes, &Association::limits));
  for (const Association& association : accounting_.associations) {
    const Association*& listed = listed_[{association.user, association.account}];
    if (listed == nullptr || association.partition.empty()) listed = &association;
    if (association.user.empty()) continue;
    if (association.uid) user_names_[*association.uid] = association.user;
    std::string& account = default_accounts_[association.user];
    if (account.empty() || association.is_default) account = association.account;
  }
  for (const Association& association : accounting_.associations) {
    if (association.user.empty()) {
      account_member(association.account);
    } else {
      user_member(association.user, association.account);
    }
  }
}

const Association* Accounts::find(const std::string& user, const std::string& account) const {
  const auto found = listed_.find({user, account});
  return found == listed_.end() ? nullptr : found->second;
}

std::uint32_t Accounts::account_member(const std::string& account, int depth) {
  const std::string name = account.empty() || depth > max_account_depth ? "root" : account;
  if (const auto known = member_positions_.find({"", name}); known != member_positions_.end()) {
    return known->second;
  }
  Member member = {.association = find("", name)};
  if (name != "root") {
    member.parent =
        account_member(member.association != nullptr ? member.association->parent : "", depth + 1);
    member.holder =
        fair_share_.add_account(members_[member.parent].holder, shares_of(member.association));
  }
  members_.push_back(member);
  return member_positions_[{"", name}] = static_cast<std::uint32_t>(members_.size() - 1);
}

std::uint32_t Accounts::user_member(const std::string& user, const std::string& account) {
  if (const auto known = member_positions_.find({user, account});
      known != member_positions_.end()) {
    return known->second;
  }
  Member member = {.association = find(user, account), .parent = account_member(account)};
  member.holder =
      fair_share_.add_user(members_[member.parent].holder, shares_of(member.association));
  members_.push_back(member);
  return member_positions_[{user, account}] = static_cast<std::uint32_t>(members_.size() - 1);
}

std::string Accounts::user_named(std::uint32_t uid) const {
  const auto known = user_names_.find(uid);
  return known != user_names_.end() ? known->second : "user" + std::to_string(uid);
}

bool Accounts::has_partition_association(const Owner& owner, std::string_view name) const {
  const Association* const own = members_[owner.association].association;
  return own != nullptr &&
         std::ranges::any_of(accounting_.associations, [&](const Association& other) {
           return other.partition == name && other.user == own->user &&
                  other.account == own->account;
         });
}

const Owner& Accounts::owner(const std::string& user, const std::string& account,
                             const std::string& qos) {
  const auto usual = default_accounts_.find(user);
  const std::string& charged =
      account.empty() && usual != default_accounts_.end() ? usual->second : account;
  const std::uint32_t position = user_member(user, charged);
  const auto [found, is_new] = owners_.try_emplace({position, qos});
  if (!is_new) return found->second;

  const Member& member = members_[position];
  std::string qos_name = qos;
  if (qos_name.empty()) qos_name = default_qos(member.association, find("", "root"));
  // A cluster without slurmdbd has no QOS at all.
  if (qos.empty() && qos_name == "normal" && accounting_.find_qos(qos_name) == nullptr)
    qos_name.clear();
  const auto next_user = static_cast<std::uint32_t>(users_.size());
  found->second = {.user = users_.try_emplace(user, next_user).first->second,
                   .association = position,
                   .holder = member.holder,
                   .account = charged,
                   .qos_name = qos_name,
                   .qos = accounting_.find_qos(qos_name)};
  return found->second;
}

bool Accounts::may_use(const Owner& owner, const Partition& partition) const {
  std::vector<std::string_view> accounts = {owner.account};
  for (std::uint32_t at = owner.association; at != no_parent; at = members_[at].parent) {
    if (members_[at].association != nullptr)
      accounts.emplace_back(members_[at].association->account);
  }
  // A trace need not tell either.
  return (owner.account.empty() || admits_account(cluster_, partition, accounts)) &&
         (owner.qos_name.empty() || admits_qos(partition, owner.qos_name));
}

std::vector<const Qos*> Accounts::qos_in_force(const Owner& owner, PartitionIndex partition) const {
  return sjp::qos_in_force(owner.qos, accounting_.find_qos(cluster_.partitions[partition].qos));
}

Cap Accounts::cap_of(const TresLimit& limit, const Qos* qos, std::uint32_t whom) {
  Cap cap = {.use = &uses_[{qos, limit.scope, whom, limit.tres, limit.run_minutes}],
             .most = limit.most,
             .meter = Meter(cluster_, limit.tres),
             .is_on_run_time = limit.run_minutes};
  if (limit.run_minutes) {
    cap.most = std::min(limit.most, Cap::none / minute_s) * minute_s;
    run_time_uses_.insert(cap.use);
  } else if (limit.tres == "cpu" && limit.scope != Scope::group) {
    cap.reason = limit.scope == Scope::user ? Reason::user_cpu_cap : Reason::account_cpu_cap;
  } else if ((limit.scope != Scope::group || qos == nullptr) && limit.is_on_room()) {
    cap.reason = Reason::running_cap;
  }
  return cap;
}

std::vector<Cap> Accounts::caps(const Owner& owner, PartitionIndex partition) {
  std::vector<Cap> all;
  if (!cluster_.enforces_limits) return all;
  // Slurm applies the first that is set of the partition's QOS, the job's and the association.
  std::vector<TresLimit> in_force;
  for (const Qos* qos : qos_in_force(owner, partition)) {
    for (TresLimit& limit : listed(*qos)) {
      if (is_among(limit, in_force)) limit.most = Cap::none;
      if (limit.most != Cap::none) in_force.push_back(limit);
      const std::uint32_t whom = limit.scope == Scope::user ? owner.user
                                 : limit.scope == Scope::account
                                     ? members_[owner.association].parent
                                     : 0;
      all.push_back(cap_of(limit, qos, whom));
    }
  }
  // The group limits of every account above apply, so each is weighed against the QOS alone.
  for (std::uint32_t at = owner.association; at != no_parent; at = members_[at].parent) {
    if (members_[at].association == nullptr) continue;
    for (TresLimit& limit : running_caps(members_[at].association->limits)) {
      if (limit.scope != Scope::group && at != owner.association) continue;
      if (is_among(limit, in_force)) limit.most = Cap::none;
      all.push_back(cap_of(limit, nullptr, at));
    }
  }
  return all;
}

Cap Accounts::license_cap(const std::string& name) {
  const auto all = std::ranges::find(cluster_.licenses, name, &NamedCount::name);
  Cap cap = cap_of({Scope::group, "license/" + name, false, all->count}, nullptr, no_parent);
  cap.reason = Reason::licenses;
  return cap;
}

Cap Accounts::throttle_cap(std::uint32_t array, std::int32_t most_tasks) {
  return {.use = &array_uses_[array], .most = most_tasks, .reason = Reason::throttle};
}

std::string Accounts::name_of(const Cap& cap) const {
  const auto found = std::ranges::find(uses_, cap.use, [](const auto& one) { return &one.second; });
  if (found == uses_.end()) return {};
  const auto& [qos, scope, whom, tres, run_minutes] = found->first;
  if (cap.reason == Reason::licenses) return tres.substr(tres.find('/') + 1);
  const TresLimit limit = {scope, tres, run_minutes, cap.most / (run_minutes ? minute_s : 1)};
  if (qos != nullptr) return to_string(limit) + " of the QOS " + qos->name;
  const Association& association = *members_[whom].association;
  const std::string text =
      scope == Scope::user ? "MaxJobs=" + std::to_string(limit.most) : to_string(limit);
  return text + (association.user.empty() ? " of the account " : " of a user in the account ") +
         association.account;
}

void Accounts::let_pass(Seconds time_s) {
  for (Use* use : run_time_uses_) use->amount -= use->rate * time_s;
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
  if (const Association* own = members_[owner.association].association) apply(own->limits);
  return result;
}

bool Accounts::set_cpu_caps(std::string_view qos, CpuCaps caps) {
  for (Qos& one : accounting_.qos) {
    if (!equal_ignoring_case(one.name, qos)) continue;
    one.cpu_caps = caps;
    return true;
  }
  return false;
}

}  // namespace sjp::engine
