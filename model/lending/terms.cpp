#include "model/lending/terms.hpp"

#include <algorithm>

#include "model/lending/qos_terms.hpp"
#include "model/slurm/access.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// To pass the caps of a partition's QOS, the twin must come before it in every limit. `MaxWall`
/// is weighed for each job, and limits on submissions play no part once a job is in the queue.
bool overrides_a_term(const Qos& own, const Qos& of_partition) {
  const QosTerms theirs = terms_of(of_partition);
  return std::ranges::any_of(terms_of(own), [&](const auto& term) {
    const auto& [key, value] = term;
    const auto other = theirs.find(key);
    const bool is_on_one_job = key.find("PerJob") != npos || key.find("PerNode") != npos ||
                               key == "LimitFactor" || key == "MinPrioThresh";
    return is_on_one_job && other != theirs.end() && other->second != value;
  });
}

bool is_open(const Accounting& accounting, const std::string& qos) {
  return std::ranges::any_of(accounting.associations,
                             [&](const Association& one) { return contains(one.qos, qos); });
}

}  // namespace

LoanTerms::LoanTerms(const Site& site)
    : site_(site), twins_(site.cluster, site.accounting, site.settings.limits) {
  const std::vector<Qos> wanted = twins_.wanted_qos();
  Names faults;
  for (const Qos& own : site.accounting.qos) {
    if (twins_.is_for_loans(own.name) && is_open(site.accounting, own.name))
      faults.push_back("users may have the QOS " + own.name);
    Borrowing& borrowing = by_qos_[own.name] = {.own = &own, .refusal = twins_.refusal_of(own)};
    if (borrowing.refusal != Refusal::none) continue;

    const auto twin = std::ranges::find(wanted, twins_.name_for(own.name), &Qos::name);
    const std::string fault = twin != wanted.end() ? fault_of(*twin, wanted) : "";
    if (!fault.empty() && !contains(faults, fault)) faults.push_back(fault);
    if (twin == wanted.end() || !fault.empty()) {
      borrowing.refusal = Refusal::not_set_up;
      continue;
    }
    borrowing.twin = site.accounting.find_qos(twin->name);
    for (PartitionIndex index = 0; index < site.cluster.partitions.size(); ++index) {
      borrowing.refusal_in.push_back(refusal_in(borrowing, index));
      const Partition& partition = site.cluster.partitions[index];
      if (borrowing.refusal_in.back() == Refusal::allow_qos && admits_qos(partition, own.name))
        faults.push_back("the partition " + partition.name + " does not allow " + twin->name);
    }
  }
  for (const std::string& name : site.settings.limits.lend_from) {
    if (site.accounting.find_qos(name) == nullptr)
      faults.push_back("limits.lend_from names " + name + ", which is no QOS");
  }
  std::ranges::sort(faults);
  faults.erase(std::ranges::unique(faults).begin(), faults.end());
  problem_ = join(faults, "; ");
  find_shared_caps();
}

std::string LoanTerms::fault_of(const Qos& twin, const std::vector<Qos>& wanted) const {
  const Accounting& accounting = site_.accounting;
  if (!site_.cluster.enforces_qos) return "AccountingStorageEnforce lacks qos";
  if (site_.settings.limits.recall && site_.cluster.preempt_type != "qos")
    return "limits.recall needs PreemptType=preempt/qos";
  const Qos* const present = accounting.find_qos(twin.name);
  if (present == nullptr) return "there is no QOS " + twin.name;
  if (is_open(accounting, twin.name)) return "users may have the QOS " + twin.name;
  if (const Names edits = edits_between(terms_of(*present), terms_of(twin)); !edits.empty())
    return "the QOS " + twin.name + " needs " + join(edits, " ");
  if (!present->preempts.empty()) return "the QOS " + twin.name + " may preempt others";
  for (const Qos& qos : wanted) {
    const Qos* const other = accounting.find_qos(qos.name);
    const bool should = contains(qos.preempts, twin.name);
    if (other != nullptr && contains(other->preempts, twin.name) != should)
      return "the QOS " + qos.name + (should ? " cannot preempt " : " can preempt ") + twin.name;
  }
  return {};
}

Refusal LoanTerms::refusal_in(const Borrowing& borrowing, PartitionIndex index) const {
  const Partition& partition = site_.cluster.partitions[index];
  if (!site_.partitions[index].is_included || partition.state != PartitionState::up)
    return Refusal::partition;
  if (!admits_qos(partition, borrowing.twin->name) || !admits_qos(partition, borrowing.own->name))
    return Refusal::allow_qos;
  const Qos* const qos = site_.accounting.find_qos(partition.qos);
  if (qos == nullptr) return Refusal::none;
  // Slurm counts a loan under the partition's QOS, and the twin passes only the caps that it lifts.
  const auto would_be_filled = [](const TresLimit& cap) {
    return cap.scope != TresLimit::Scope::user && !is_lifted(cap);
  };
  if (std::ranges::any_of(running_caps(*qos), would_be_filled)) return Refusal::shared_cap;
  const bool comes_first =
      borrowing.twin->has_flag("OverPartQOS") && !borrowing.own->has_flag("OverPartQOS");
  return comes_first && overrides_a_term(*borrowing.own, *qos) ? Refusal::partition_qos
                                                               : Refusal::none;
}

/// Slurm counts a loan under its account's caps. A colleague who then meets such a cap is owed a
/// loan, which only works if that cap can be lifted and the colleague's QOS can borrow.
void LoanTerms::find_shared_caps() {
  struct Members {
    std::set<std::string_view> users;
    bool can_all_borrow = true;
  };
  std::map<const Association*, Members> by_account;
  const auto can_borrow = [this](const std::string& qos) { return of(qos).twin != nullptr; };
  for (const Association& user : site_.accounting.associations) {
    if (user.user.empty() || user.user == "root") continue;
    const bool can = user.partition.empty() && std::ranges::all_of(user.qos, can_borrow);
    (void)any_level(site_, {.account = user.account}, [&](const Association& account) {
      if (account.limits == Limits{}) return false;
      Members& members = by_account[&account];
      members.users.insert(user.user);
      members.can_all_borrow &= can && site_.settings.policy.takes_account(user.account);
      return false;
    });
  }
  for (const auto& [account, members] : by_account) {
    for (const TresLimit& cap : running_caps(account->limits)) {
      if (cap.scope == TresLimit::Scope::group && members.users.size() > 1 &&
          !(cap.is_on_room() && members.can_all_borrow))
        shared_.insert(account);
    }
  }
}

const LoanTerms::Borrowing& LoanTerms::of(std::string_view qos) const {
  static const Borrowing unknown{.refusal = Refusal::not_set_up};
  // A job of several QOS shows them all, and we cannot tell which holds it.
  static const Borrowing several{.refusal = Refusal::kind};
  auto found = by_qos_.find(qos);
  if (found == by_qos_.end()) found = by_qos_.find(lower_case(qos));
  return found != by_qos_.end() ? found->second : qos.find(',') != npos ? several : unknown;
}

bool LoanTerms::keeps_time_limit(const Borrowing& borrowing, PartitionIndex partition,
                                 Seconds limit_s) const {
  const Qos* const of_partition =
      site_.accounting.find_qos(site_.cluster.partitions[partition].qos);
  const auto max_wall_s = [&](const Qos* qos) {
    for (const Qos* one : qos_in_force(qos, of_partition)) {
      if (one->limits.max_wall_s != unlimited) return one->limits.max_wall_s;
    }
    return unlimited;
  };
  const Seconds before_s = max_wall_s(borrowing.own);
  const Seconds after_s = max_wall_s(borrowing.twin);
  return before_s == after_s || (limit_s < before_s && limit_s <= after_s);
}

Refusal LoanTerms::refusal_of(const Submitter& submitter) const {
  if (submitter.association == nullptr || submitter.bound_to_partition) return Refusal::association;
  if (!site_.settings.policy.takes_account(submitter.account)) return Refusal::not_listed;
  const auto is_shared = [this](const Association& level) { return shared_.contains(&level); };
  return any_level(site_, submitter, is_shared) ? Refusal::shared_cap : Refusal::none;
}

}  // namespace sjp
