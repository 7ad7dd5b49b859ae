#include "sim/engine/priority/accounts.hpp"

#include <algorithm>

#include "model/slurm/access.hpp"
#include "model/util/strings.hpp"

namespace sjp::engine {
namespace {

std::optional<std::uint32_t> shares_of(const Association* association) {
  if (association == nullptr) return 1;
  return association->shares_of_parent ? std::nullopt : std::optional(association->shares);
}

bool has_run_minutes(const Limits& limits) {
  return std::ranges::any_of(limits.others, &TresLimit::run_minutes);
}

template <class Test>
bool any_has(const Accounting& accounting, Test is_set) {
  return std::ranges::any_of(accounting.qos, is_set, &Qos::limits) ||
         std::ranges::any_of(accounting.associations, is_set, &Association::limits);
}

}  // namespace

bool has_budgets(const Accounting& accounting) {
  return any_has(accounting, [](const Limits& limits) {
    return std::ranges::any_of(limits.further, &FurtherLimit::is_budget);
  });
}

Accounts::Accounts(Accounting accounting, const SlurmConf& conf, FairShare& fair_share,
                   Time start_at)
    : accounting_(std::move(accounting)),
      cluster_(conf.cluster),
      fair_share_(fair_share),
      timed_uses_(conf.priority, start_at) {
  if (cluster_.enforces_limits) {
    has_budgets_ = engine::has_budgets(accounting_);
    caps_accrual_ = any_has(accounting_, &Limits::caps_accrual);
    caps_run_time_ = has_budgets_ || any_has(accounting_, has_run_minutes);
  }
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
    } else if (association.partition.empty()) {
      user_member(association.user, association.account);
    } else {
      tie_to_partition(association);
    }
  }
}

void Accounts::tie_to_partition(const Association& association) {
  const std::uint32_t usual = user_member(association.user, association.account);
  const std::uint32_t own = members_[usual].association == &association
                                ? usual
                                : add_user(&association, association.account);
  // slurmdbd keeps the name in lower case.
  for (PartitionIndex at = 0; at < cluster_.partitions.size(); ++at) {
    if (equal_ignoring_case(cluster_.partitions[at].name, association.partition))
      members_[usual].tied.push_back({at, own, members_[own].holder});
  }
}

const Limits& Accounts::limits_of(std::uint32_t member, PartitionIndex partition) const {
  static const Limits none;
  const Association* const own = members_[member].association;
  const bool applies =
      own != nullptr && (own->partition.empty() ||
                         equal_ignoring_case(own->partition, cluster_.partitions[partition].name));
  return applies ? own->limits : none;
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
  return member_positions_[{user, account}] = add_user(find(user, account), account);
}

std::uint32_t Accounts::add_user(const Association* association, const std::string& account) {
  Member member = {.association = association, .parent = account_member(account)};
  member.holder =
      fair_share_.add_user(members_[member.parent].holder, shares_of(member.association));
  members_.push_back(member);
  return static_cast<std::uint32_t>(members_.size() - 1);
}

std::string Accounts::user_named(std::uint32_t uid) const {
  const auto known = user_names_.find(uid);
  return known != user_names_.end() ? known->second : "user" + std::to_string(uid);
}

bool Accounts::has_partition_association(const Owner& owner, std::string_view name) const {
  return std::ranges::any_of(owner.tied, [&](const Owner::InPartition& one) {
    return cluster_.partitions[one.partition].name == name;
  });
}

const Owner& Accounts::owner(const std::string& user, const std::string& account,
                             const std::string& qos) {
  const Owner*& known = owners_by_names_[user + '\0' + account + '\0' + qos];
  if (known == nullptr) known = &find_owner(user, account, qos);
  return *known;
}

const Owner& Accounts::find_owner(const std::string& user, const std::string& account,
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
                   .qos = accounting_.find_qos(qos_name),
                   .tied = member.tied};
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

bool Accounts::set_cpu_caps(std::string_view qos, CpuCaps caps) {
  for (Qos& one : accounting_.qos) {
    if (!equal_ignoring_case(one.name, qos)) continue;
    one.cpu_caps = caps;
    known_caps_.clear();
    return true;
  }
  return false;
}

}  // namespace sjp::engine
