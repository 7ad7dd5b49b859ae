#include "model/room/submitter.hpp"

#include <algorithm>

#include "model/util/strings.hpp"

namespace sjp {
namespace {

const Association* find_account(const Site& site, std::string_view account) {
  const std::vector<Association>& all = site.accounting.associations;
  const auto name_of = [&](std::uint32_t index) { return std::string_view(all[index].account); };
  const auto found = std::ranges::lower_bound(site.accounts_by_name, account, {}, name_of);
  return found != site.accounts_by_name.end() && name_of(*found) == account ? &all[*found]
                                                                            : nullptr;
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
    submitter.qos = default_qos(submitter.association, find_account(site, "root"));
  }
  return submitter;
}

bool any_level(const Site& site, const Submitter& submitter,
               const std::function<bool(const Association&)>& test) {
  if (submitter.association != nullptr && test(*submitter.association)) return true;
  const Association* level = find_account(site, submitter.account);
  for (int depth = 0; level != nullptr && depth <= max_account_depth; ++depth) {
    if (test(*level)) return true;
    level = level->parent.empty() ? nullptr : find_account(site, level->parent);
  }
  return false;
}

bool moving_loses_age(const Site& site, const Submitter& submitter, const Names& partitions) {
  if (!site.cluster.weighs_age) return false;
  const auto caps_accrual = [&](std::string_view name) {
    const Qos* qos = site.accounting.find_qos(name);
    return qos != nullptr && qos->limits.caps_accrual();
  };
  const auto partition_caps = [&](const std::string& name) {
    const auto index = site.cluster.find_partition(name);
    return index && caps_accrual(site.cluster.partitions[*index].qos);
  };
  return caps_accrual(submitter.qos) || std::ranges::any_of(partitions, partition_caps) ||
         any_level(site, submitter, [](const auto& level) { return level.limits.caps_accrual(); });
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
