#include "io/slurm/accounts.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "model/util/strings.hpp"

// libslurm exports it, but its header is not installed. It gives the names between commas.
extern "C" char* slurmdb_get_qos_complete_str_bitstr(void* qos_list, bitstr_t* which);
extern "C" void slurm_xfree(void** item);

namespace sjp::slurm {
namespace {

using Scope = TresLimit::Scope;
using Key = FurtherLimit::Key;

/// Adds to a record's limits. Slurm keeps one on resources as an array, whose first is CPUs.
class LimitsReader {
 public:
  LimitsReader(const assoc_mgr_info_msg_t& reply, Qos& holder) : reply_(reply), holder_(holder) {}

  void add(Scope scope, const std::uint64_t* amounts, bool run_minutes = false) {
    for (auto& [tres, most] : named(amounts)) set_limit(holder_, {scope, tres, run_minutes, most});
  }

  void add(Key key, const std::uint64_t* amounts) {
    for (auto& [tres, amount] : named(amounts))
      holder_.limits.further.push_back({key, tres, amount});
  }

  void add(Key key, std::uint32_t amount) {
    if (amount < NO_VAL) holder_.limits.further.push_back({key, "", amount});
  }

  /// Those that the records of a QOS and of an association name alike.
  void add_common(const auto& record) {
    holder_.limits.group_jobs = cap_of(record.grp_jobs);
    holder_.limits.max_wall_s = seconds_of_minutes(record.max_wall_pj);
    add(Scope::group, record.grp_tres_ctld);
    add(Scope::group, record.grp_tres_run_mins_ctld, true);
    add(Key::grp_submit_jobs, record.grp_submit_jobs);
    add(Key::grp_jobs_accrue, record.grp_jobs_accrue);
    add(Key::grp_tres_mins, record.grp_tres_mins_ctld);
    add(Key::grp_wall, record.grp_wall);
    add(Key::tres_per_node, record.max_tres_pn_ctld);
  }

 private:
  [[nodiscard]] NamedCounts named(const std::uint64_t* amounts) const {
    NamedCounts all;
    for (std::uint32_t at = 0; amounts != nullptr && at < reply_.tres_cnt; ++at) {
      if (amounts[at] >= NO_VAL64) continue;
      all.push_back({std::string(text_of(reply_.tres_names[at])),
                     static_cast<std::int64_t>(std::min<std::uint64_t>(amounts[at], INT64_MAX))});
    }
    return all;
  }

  const assoc_mgr_info_msg_t& reply_;
  Qos& holder_;
};

Names flags_of(const slurmdb_qos_rec_t& record) {
  // In the order of their bits. slurmdbd stores no others.
  constexpr std::array names = {"PartitionMinNodes",     "PartitionMaxNodes", "PartitionTimeLimit",
                                "EnforceUsageThreshold", "NoReserve",         "RequiresReservation",
                                "DenyOnLimit",           "OverPartQOS",       "NoDecay",
                                "UsageFactorSafe",       "Relative"};
  Names flags;
  for (unsigned bit = 0; bit < names.size(); ++bit) {
    if ((record.flags & (1U << bit)) != 0) flags.emplace_back(names.at(bit));
  }
  return flags;
}

Names preempted_by(const slurmdb_qos_rec_t& record, const assoc_mgr_info_msg_t& reply) {
  char* text = slurmdb_get_qos_complete_str_bitstr(reply.qos_list, record.preempt_bitstr);
  Names names = split(text_of(text));
  slurm_xfree(reinterpret_cast<void**>(&text));
  return names;
}

std::optional<double> factor_of(double value) {
  return value > 0 && value < NO_VAL ? std::optional(value) : std::nullopt;
}

Qos qos_of(const slurmdb_qos_rec_t& record, const assoc_mgr_info_msg_t& reply) {
  Qos qos{.name = std::string(text_of(record.name)),
          .priority = record.priority < NO_VAL ? record.priority : 0,
          .usage_factor = record.usage_factor,
          .jobs_per_account = cap_of(record.max_jobs_pa),
          .limits = {.jobs_per_user = cap_of(record.max_jobs_pu)},
          .flags = flags_of(record),
          .limit_factor = factor_of(record.limit_factor),
          .usage_threshold = factor_of(record.usage_thres),
          .preempts = preempted_by(record, reply),
          .preempt_mode = preempt_mode_named(record.preempt_mode),
          .preempts_by_priority = goes_by_priority(record.preempt_mode),
          .grace_s = record.grace_time < NO_VAL ? record.grace_time : 0};
  if (record.min_prio_thresh < NO_VAL) qos.min_prio_threshold = record.min_prio_thresh;
  if (record.preempt_exempt_time < NO_VAL) qos.preempt_exempt_s = record.preempt_exempt_time;
  LimitsReader limits(reply, qos);
  limits.add_common(record);
  limits.add(Scope::job, record.max_tres_pj_ctld);
  limits.add(Scope::user, record.max_tres_pu_ctld);
  limits.add(Scope::account, record.max_tres_pa_ctld);
  limits.add(Scope::user, record.max_tres_run_mins_pu_ctld, true);
  limits.add(Scope::account, record.max_tres_run_mins_pa_ctld, true);
  limits.add(Key::submit_jobs_per_account, record.max_submit_jobs_pa);
  limits.add(Key::submit_jobs_per_user, record.max_submit_jobs_pu);
  limits.add(Key::jobs_accrue_per_account, record.max_jobs_accrue_pa);
  limits.add(Key::jobs_accrue_per_user, record.max_jobs_accrue_pu);
  limits.add(Key::tres_mins_per_job, record.max_tres_mins_pj_ctld);
  limits.add(Key::min_tres_per_job, record.min_tres_pj_ctld);
  return qos;
}

Limits limits_of(const slurmdb_assoc_rec_t& record, const assoc_mgr_info_msg_t& reply) {
  Qos holder{.limits = {.jobs_per_user = cap_of(record.max_jobs)}};
  LimitsReader limits(reply, holder);
  limits.add_common(record);
  limits.add(Scope::job, record.max_tres_ctld);
  limits.add(Key::submit_jobs_per_user, record.max_submit_jobs);
  limits.add(Key::jobs_accrue_per_user, record.max_jobs_accrue);
  limits.add(Key::tres_mins_per_job, record.max_tres_mins_ctld);
  return holder.limits;
}

/// Records refer to each other by id.
struct Lookup {
  std::unordered_map<std::uint32_t, std::string> qos;
  std::unordered_map<std::uint32_t, std::string> account_of_association;
  std::unordered_map<std::string_view, std::string_view> default_account_of_user;
};

Association association_of(const slurmdb_assoc_rec_t& record, const assoc_mgr_info_msg_t& reply,
                           Lookup& lookup) {
  const bool of_parent = record.shares_raw == SLURMDB_FS_USE_PARENT;
  Association association{
      .account = std::string(text_of(record.acct)),
      .user = std::string(text_of(record.user)),
      .partition = std::string(text_of(record.partition)),
      .shares = of_parent || record.shares_raw >= NO_VAL ? 1 : record.shares_raw,
      .shares_of_parent = of_parent,
      .default_qos = lookup.qos[record.def_qos_id],
      .limits = limits_of(record, reply)};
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
  const auto associations = items_of<slurmdb_assoc_rec_t>(reply->assoc_list);
  Accounting accounting;
  Lookup lookup;
  for (const auto* record : items_of<slurmdb_qos_rec_t>(reply->qos_list)) {
    accounting.qos.push_back(qos_of(*record, *reply));
    lookup.qos[record->id] = text_of(record->name);
  }
  for (const auto* record : items_of<slurmdb_user_rec_t>(reply->user_list)) {
    lookup.default_account_of_user[text_of(record->name)] = text_of(record->default_acct);
  }
  for (const auto* record : associations)
    lookup.account_of_association[record->id] = text_of(record->acct);
  for (const auto* record : associations) {
    accounting.associations.push_back(association_of(*record, *reply, lookup));
  }
  return accounting;
}

}  // namespace sjp::slurm
