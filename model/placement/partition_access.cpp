#include "model/placement/partition_access.hpp"

#include <algorithm>

#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr int max_account_depth = 64;

const Association* find_account(const Site& site, std::string_view account) {
  const std::vector<Association>& all = site.accounting.associations;
  const auto name_of = [&](std::uint32_t index) { return std::string_view(all[index].account); };
  const auto found = std::ranges::lower_bound(site.accounts_by_name, account, {}, name_of);
  return found != site.accounts_by_name.end() && name_of(*found) == account ? &all[*found]
                                                                            : nullptr;
}

/// Whether the test holds for the job's association or for an account above it.
template <class Test>
bool any_level(const Site& site, const Submitter& submitter, Test test) {
  if (submitter.association != nullptr && test(*submitter.association)) return true;
  const Association* level = find_account(site, submitter.account);
  for (int depth = 0; level != nullptr && depth < max_account_depth; ++depth) {
    if (test(*level)) return true;
    level = level->parent.empty() ? nullptr : find_account(site, level->parent);
  }
  return false;
}

std::string_view default_qos(const Site& site, const Association& association) {
  if (!association.default_qos.empty()) return association.default_qos;
  if (association.qos.size() == 1) return association.qos.front();
  const Association* root = find_account(site, "root");
  if (root != nullptr && !root->default_qos.empty()) return root->default_qos;
  return "normal";
}

bool lists(const Names& names, std::string_view name) {
  return std::ranges::any_of(names,
                             [&](const auto& one) { return equal_ignoring_case(one, name); });
}

bool admits(const Names& allowed, const Names& denied, std::string_view name) {
  if (allowed.empty() && denied.empty()) return true;
  return !name.empty() && (allowed.empty() || lists(allowed, name)) && !lists(denied, name);
}

std::string_view bar_on_person(const Site& site, const Request& request, const Submitter& submitter,
                               const Partition& partition, Standing standing) {
  // Slurm accepts a list that has closed partitions in it, so being on one proves nothing.
  const bool vouched_for = standing == Standing::own && request.partitions.size() <= 1;
  if (!vouched_for && partition.gated) {
    return "it is kept for root, reservations or certain submit hosts";
  }
  if (request.group_partitions) {
    if (!contains(*request.group_partitions, partition.name)) return "it bars the user's groups";
  } else if (!vouched_for && !partition.allow_groups.empty()) {
    return "it is restricted by group, and the user's groups are not known";
  }
  // From Slurm 23.02, denying an account denies those below it.
  const auto denied = [&](const Association& level) {
    return lists(partition.deny_accounts, level.account);
  };
  if (!admits(partition.allow_accounts, partition.deny_accounts, submitter.account) ||
      (!partition.deny_accounts.empty() && any_level(site, submitter, denied))) {
    return "it bars the account";
  }
  if (!admits(partition.allow_qos, partition.deny_qos, submitter.qos)) return "it bars the QOS";
  if (standing == Standing::foreign && submitter.bound_to_partition) {
    return "the user's association may depend on the partition";
  }
  return {};
}

bool exceeds(const Limits& limits, const Tres& need, Seconds limit_s) {
  return need.cpus > std::min(limits.cpus_per_job, limits.group_cpus) ||
         limit_s > limits.max_wall_s || std::min(limits.group_jobs, limits.jobs_per_user) == 0;
}

bool exceeds(const Qos& qos, const Tres& need, Seconds limit_s) {
  return exceeds(qos.limits, need, limit_s) ||
         need.cpus > std::min(qos.cpu_caps.per_user, qos.cpu_caps.per_account);
}

bool cannot_be_judged(const Limits& limits) {
  return limits.caps_submissions || limits.caps_accrual || limits.caps_more;
}

/// A partition's QOS overrides the job's own and its association, so leaving it bares theirs.
bool bares_a_limit(const Site& site, const Submitter& submitter, const Tres& need,
                   Seconds limit_s) {
  const Qos* own = site.accounting.find_qos(submitter.qos);
  if (own != nullptr && (exceeds(*own, need, limit_s) || cannot_be_judged(own->limits)))
    return true;
  return any_level(site, submitter, [&](const Association& level) {
    return exceeds(level.limits, need, limit_s) || cannot_be_judged(level.limits);
  });
}

std::string_view bar_on_qos(const Site& site, const Submitter& submitter,
                            const Partition& partition, const Partition& home, Standing standing,
                            const Tres& need, Seconds limit_s) {
  const Qos* qos = site.accounting.find_qos(partition.qos);
  // Without a stated limit, Slurm shortens the job's to what the QOS allows.
  const bool at_home = &partition == &home;
  if (qos != nullptr && exceeds(*qos, need, at_home ? 0 : limit_s)) {
    return "the job exceeds a limit of its QOS";
  }
  if (partition.qos == home.qos) return {};
  if (standing == Standing::foreign && !partition.qos.empty() &&
      (qos == nullptr || cannot_be_judged(qos->limits))) {
    return "its QOS has limits that cannot be judged in advance";
  }
  if (!home.qos.empty() && bares_a_limit(site, submitter, need, limit_s)) {
    return "the job would lose the QOS of its own partition, which overrides its limits";
  }
  return {};
}

std::string_view bar_on_difference(const Site& site, const Partition& partition,
                                   const Partition& home) {
  if (contains(site.settings.topology.batch_partitions, partition.name)) return {};
  const bool tier_decides = site.cluster.preempt_type == "partition_prio" &&
                            !partition.preempt_mode.empty() &&
                            partition.priority_tier != home.priority_tier;
  if (partition.preempt_mode != home.preempt_mode || tier_decides) {
    return "it differs in preemption";
  }
  if (partition.over_subscribe != home.over_subscribe ||
      partition.exclusive_user != home.exclusive_user) {
    return "it differs in how nodes are shared";
  }
  if (partition.billing_weights != home.billing_weights) return "it differs in billing weights";
  return {};
}

}  // namespace

Submitter submitter_of(const Site& site, const Request& request) {
  const std::vector<Association>& all = site.accounting.associations;
  const auto users = std::ranges::equal_range(site.associations_by_uid, request.uid, {},
                                              [&](std::uint32_t index) { return *all[index].uid; });
  Submitter submitter{.account = request.account, .qos = request.qos};
  for (const std::uint32_t index : users) {
    if (submitter.account.empty() && all[index].is_default) submitter.account = all[index].account;
  }
  for (const std::uint32_t index : users) {
    if (!equal_ignoring_case(all[index].account, submitter.account)) continue;
    submitter.account = all[index].account;
    if (all[index].partition.empty()) {
      submitter.association = &all[index];
    } else {
      submitter.bound_to_partition = true;
    }
  }
  if (submitter.association == nullptr) {
    submitter.bound_to_partition |= site.cluster.enforces_associations && !all.empty();
  } else if (submitter.qos.empty() && !submitter.bound_to_partition) {
    submitter.qos = default_qos(site, *submitter.association);
  }
  return submitter;
}

std::string_view bar_on(const Site& site, const Request& request, const Submitter& submitter,
                        const Partition& partition, const Partition& home, Standing standing,
                        const Tres& need, Seconds limit_s) {
  if (partition.state != PartitionState::up) return "it is not up";
  if (limit_s > partition.max_time_s) return "its MaxTime is too short";
  const auto named_nodes = std::max<std::ptrdiff_t>(std::ssize(request.nodelist), 1);
  if (partition.min_nodes > 1 || partition.max_nodes < named_nodes) {
    return "its MinNodes or MaxNodes rules the job out";
  }
  std::string_view bar = bar_on_person(site, request, submitter, partition, standing);
  if (bar.empty()) bar = bar_on_qos(site, submitter, partition, home, standing, need, limit_s);
  if (bar.empty() && standing == Standing::foreign) bar = bar_on_difference(site, partition, home);
  return bar;
}

bool moving_loses_age(const Site& site, const Submitter& submitter, const Names& partitions) {
  if (!site.cluster.weighs_age) return false;
  const auto caps_accrual = [&](std::string_view name) {
    const Qos* qos = site.accounting.find_qos(name);
    return qos != nullptr && qos->limits.caps_accrual;
  };
  const auto partition_caps = [&](const std::string& name) {
    const auto index = site.cluster.find_partition(name);
    return index && caps_accrual(site.cluster.partitions[*index].qos);
  };
  return caps_accrual(submitter.qos) || std::ranges::any_of(partitions, partition_caps) ||
         any_level(site, submitter, [](const auto& level) { return level.limits.caps_accrual; });
}

bool exceeds_cpu_cap(const Table& table, std::string_view qos, std::uint32_t uid,
                     std::string_view account, std::int32_t cpus) {
  const Qos* capping = table.site->accounting.find_qos(qos);
  if (capping == nullptr || capping->cpu_caps == CpuCaps{}) return false;
  const auto with_job = [&](const CapUse& key) {
    const std::vector<CapUse>& uses = table.load->cap_use;
    const auto use = std::ranges::lower_bound(uses, key);
    const bool found = use != uses.end() && use->qos == key.qos && use->account == key.account &&
                       use->uid == key.uid;
    return std::int64_t{cpus} + (found ? use->cpus : 0);
  };
  return with_job({.qos = capping->name, .uid = uid}) > capping->cpu_caps.per_user ||
         (!account.empty() && with_job({.qos = capping->name, .account = std::string(account)}) >
                                  capping->cpu_caps.per_account);
}

}  // namespace sjp
