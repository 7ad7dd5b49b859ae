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

using enum TresLimit::Scope;

Qos qos_of(const slurmdb_qos_rec_t& record, TresLimits tres) {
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

using SlurmList =
    Owned<std::remove_pointer_t<decltype(slurm_list_create(nullptr))>, slurm_list_destroy>;

/// A connection to slurmdbd, about one QOS.
class QosConnection {
 public:
  explicit QosConnection(std::string qos)
      : name_(std::move(qos)), names_(slurm_list_create(nullptr)) {
    slurm_list_append(names_.get(), name_.data());
    condition_.name_list = names_.get();
    errno = 0;
    connection_ = slurmdb_connection_get(nullptr);
    if (connection_ == nullptr) fail("reach slurmdbd", errno);
  }
  QosConnection(const QosConnection&) = delete;
  QosConnection& operator=(const QosConnection&) = delete;
  ~QosConnection() { slurmdb_connection_close(&connection_); }

  SlurmList get() {
    SlurmList found(slurmdb_qos_get(connection_, &condition_));
    if (!found) fail("read QOS " + name_ + " from slurmdbd", errno);
    return found;
  }

  void modify(slurmdb_qos_rec_t& changes) {
    errno = 0;
    const SlurmList changed(slurmdb_qos_modify(connection_, &condition_, &changes));
    if (!changed || slurm_list_count(changed.get()) == 0 ||
        slurmdb_connection_commit(connection_, true) != SLURM_SUCCESS) {
      fail("change QOS " + name_ + " in slurmdbd", errno);
    }
  }

 private:
  std::string name_;
  SlurmList names_;
  slurmdb_qos_cond_t condition_{};
  void* connection_ = nullptr;
};

/// slurmdbd writes limits as `1=64,2=4096`, where 1 is CPUs.
std::int32_t cpus_in(const char* limits) {
  for (const std::string_view limit : split(text_of(limits))) {
    if (limit.starts_with("1="))
      return cap_of(parse_number<std::uint64_t>(limit.substr(2)).value_or(NO_VAL64));
  }
  return no_cap;
}

std::string cpu_limit_text(std::int32_t cpus) {
  return "1=" + (cpus == no_cap ? no_limit_text() : std::to_string(cpus));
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

std::optional<CpuCaps> read_stored_caps(const std::string& qos) {
  const SlurmList found = QosConnection(qos).get();
  const auto records = items_of<slurmdb_qos_rec_t>(found.get());
  if (records.size() != 1) return std::nullopt;
  return CpuCaps{.per_user = cpus_in(records[0]->max_tres_pu),
                 .per_account = cpus_in(records[0]->max_tres_pa)};
}

void store_caps(const std::string& qos, CpuCaps caps) {
  // slurmdbd takes an empty name for every QOS.
  if (qos.empty()) throw ControllerError("cannot change a QOS without a name");
  std::string per_user = cpu_limit_text(caps.per_user);
  std::string per_account = cpu_limit_text(caps.per_account);
  slurmdb_qos_rec_t changes{};
  slurmdb_init_qos_rec(&changes, false, NO_VAL);
  // Only what differs is sent, and it is read back: releases differ in what a value means.
  const std::optional<CpuCaps> before = read_stored_caps(qos);
  if (!before) throw ControllerError("slurmdbd knows no QOS " + qos);
  if (before == caps) return;
  if (before->per_user != caps.per_user) changes.max_tres_pu = per_user.data();
  if (before->per_account != caps.per_account) changes.max_tres_pa = per_account.data();
  QosConnection(qos).modify(changes);
  if (read_stored_caps(qos) != caps)
    throw ControllerError("slurmdbd holds other caps for QOS " + qos + " than it was sent");
}

}  // namespace sjp::slurm
