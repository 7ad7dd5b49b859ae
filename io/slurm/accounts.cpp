#include "io/slurm/accounts.hpp"

#include <algorithm>
#include <span>
#include <unordered_map>

#include "model/util/strings.hpp"

namespace sjp::slurm {
namespace {

/// A limit for each trackable resource. The first is CPUs.
class TresLimits {
 public:
  TresLimits(std::uint32_t count, char* const* names) : count_(count), names_(names) {}

  [[nodiscard]] std::int32_t cpus(const std::uint64_t* limits) const {
    return limits != nullptr && count_ > 0 ? cap_of(limits[0]) : no_cap;
  }
  [[nodiscard]] bool any(std::initializer_list<const std::uint64_t*> lists) const {
    return std::ranges::any_of(lists, [&](const std::uint64_t* limits) {
      return limits != nullptr &&
             std::any_of(limits, limits + count_, [](auto limit) { return limit < NO_VAL64; });
    });
  }
  [[nodiscard]] std::vector<TresLimit> beyond_cpus(
      std::initializer_list<std::pair<TresLimit::Scope, const std::uint64_t*>> lists) const {
    std::vector<TresLimit> all;
    for (const auto& [scope, limits] : lists) {
      for (std::uint32_t at = 1; limits != nullptr && at < count_; ++at) {
        if (limits[at] >= NO_VAL64) continue;
        all.push_back(
            {.scope = scope,
             .tres = std::string(text_of(names_[at])),
             .most = static_cast<std::int64_t>(std::min<std::uint64_t>(limits[at], INT64_MAX))});
      }
    }
    return all;
  }

 private:
  std::uint32_t count_;
  char* const* names_;
};

bool any_set(std::initializer_list<std::uint32_t> limits) {
  return std::ranges::any_of(limits, [](std::uint32_t limit) { return limit < NO_VAL; });
}

Limits summed_up(Limits limits) {
  limits.caps_more = limits.caps_unlisted || !limits.others.empty();
  return limits;
}

Qos qos_of(const slurmdb_qos_rec_t& record, TresLimits tres) {
  using enum TresLimit::Scope;
  const bool scales_limits = record.limit_factor > 0 && record.limit_factor < NO_VAL;
  const Limits limits{
      .group_cpus = tres.cpus(record.grp_tres_ctld),
      .group_jobs = cap_of(record.grp_jobs),
      .cpus_per_job = tres.cpus(record.max_tres_pj_ctld),
      .jobs_per_user = cap_of(record.max_jobs_pu),
      .max_wall_s = seconds_of_minutes(record.max_wall_pj),
      .caps_submissions =
          any_set({record.grp_submit_jobs, record.max_submit_jobs_pa, record.max_submit_jobs_pu}),
      .caps_accrual =
          any_set({record.grp_jobs_accrue, record.max_jobs_accrue_pa, record.max_jobs_accrue_pu}),
      .others = tres.beyond_cpus({{group, record.grp_tres_ctld},
                                  {job, record.max_tres_pj_ctld},
                                  {user, record.max_tres_pu_ctld},
                                  {account, record.max_tres_pa_ctld}}),
      .caps_unlisted = scales_limits || any_set({record.grp_wall}) ||
                       (record.flags & QOS_FLAG_REQ_RESV) != 0 ||
                       tres.any({record.grp_tres_mins_ctld, record.grp_tres_run_mins_ctld,
                                 record.max_tres_mins_pj_ctld, record.max_tres_pn_ctld,
                                 record.max_tres_run_mins_pa_ctld, record.max_tres_run_mins_pu_ctld,
                                 record.min_tres_pj_ctld})};
  return {.name = std::string(text_of(record.name)),
          .priority = record.priority < NO_VAL ? record.priority : 0,
          .usage_factor = record.usage_factor,
          .cpu_caps = {.per_user = tres.cpus(record.max_tres_pu_ctld),
                       .per_account = tres.cpus(record.max_tres_pa_ctld)},
          .jobs_per_account = cap_of(record.max_jobs_pa),
          .limits = summed_up(limits),
          .deny_on_limit = (record.flags & QOS_FLAG_DENY_LIMIT) != 0};
}

Limits limits_of(const slurmdb_assoc_rec_t& record, TresLimits tres) {
  using enum TresLimit::Scope;
  return {.group_cpus = tres.cpus(record.grp_tres_ctld),
          .group_jobs = cap_of(record.grp_jobs),
          .cpus_per_job = tres.cpus(record.max_tres_ctld),
          .jobs_per_user = cap_of(record.max_jobs),
          .max_wall_s = seconds_of_minutes(record.max_wall_pj),
          .caps_submissions = any_set({record.grp_submit_jobs, record.max_submit_jobs}),
          .caps_accrual = any_set({record.grp_jobs_accrue, record.max_jobs_accrue}),
          .others = tres.beyond_cpus({{group, record.grp_tres_ctld}, {job, record.max_tres_ctld}}),
          .caps_unlisted = any_set({record.grp_wall}) ||
                           tres.any({record.grp_tres_mins_ctld, record.grp_tres_run_mins_ctld,
                                     record.max_tres_mins_ctld, record.max_tres_run_mins_ctld,
                                     record.max_tres_pn_ctld})};
}

/// Records refer to each other by id.
struct Lookup {
  std::unordered_map<std::uint32_t, std::string> qos;
  std::unordered_map<std::uint32_t, std::string> account_of_association;
  std::unordered_map<std::string_view, std::string_view> default_account_of_user;
};

Association association_of(const slurmdb_assoc_rec_t& record, TresLimits tres, Lookup& lookup) {
  const bool of_parent = record.shares_raw == SLURMDB_FS_USE_PARENT;
  Association association{
      .account = std::string(text_of(record.acct)),
      .user = std::string(text_of(record.user)),
      .partition = std::string(text_of(record.partition)),
      .shares = of_parent || record.shares_raw >= NO_VAL ? 1 : record.shares_raw,
      .shares_of_parent = of_parent,
      .default_qos = lookup.qos[record.def_qos_id],
      .limits = summed_up(limits_of(record, tres))};
  if (association.user.empty()) {
    association.parent = lookup.account_of_association[record.parent_id];
  } else {
    if (record.uid != NO_VAL) association.uid = record.uid;
    association.is_default = lookup.default_account_of_user[record.user] == association.account;
  }
  for (const char* id : items_of<char>(record.qos_list)) {
    const std::string& name = lookup.qos[parse_number<std::uint32_t>(id).value_or(0)];
    if (!name.empty()) association.qos.push_back(name);
  }
  return association;
}

}  // namespace

Accounting read_accounting() {
  const AccountsReply reply = fetch_accounts(ASSOC_MGR_INFO_FLAG_ASSOC | ASSOC_MGR_INFO_FLAG_USERS |
                                             ASSOC_MGR_INFO_FLAG_QOS);
  const TresLimits tres(reply->tres_cnt, reply->tres_names);
  const auto associations = items_of<slurmdb_assoc_rec_t>(reply->assoc_list);
  Accounting accounting;
  Lookup lookup;
  for (const auto* record : items_of<slurmdb_qos_rec_t>(reply->qos_list)) {
    accounting.qos.push_back(qos_of(*record, tres));
    lookup.qos[record->id] = text_of(record->name);
  }
  for (const auto* record : items_of<slurmdb_user_rec_t>(reply->user_list)) {
    lookup.default_account_of_user[text_of(record->name)] = text_of(record->default_acct);
  }
  for (const auto* record : associations)
    lookup.account_of_association[record->id] = text_of(record->acct);
  for (const auto* record : associations) {
    accounting.associations.push_back(association_of(*record, tres, lookup));
  }
  return accounting;
}

}  // namespace sjp::slurm
