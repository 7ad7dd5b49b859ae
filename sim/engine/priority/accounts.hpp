// Who a job runs for, and the limits of its QOS and association.
#pragma once

#include <map>
#include <tuple>
#include <unordered_map>

#include "model/slurm/accounting.hpp"
#include "model/slurm/job.hpp"
#include "sim/engine/priority/caps.hpp"
#include "sim/engine/priority/fair_share.hpp"

namespace sjp::engine {

/// An association with a QOS.
struct Owner {
  struct InPartition {
    PartitionIndex partition = 0;
    std::uint32_t association = 0;
    ShareHolder holder = 0;
  };
  /// These count from 0.
  std::uint32_t user = 0;
  std::uint32_t association = 0;
  ShareHolder holder = 0;
  std::string account;
  std::string qos_name;
  /// Null for a QOS that is not defined.
  const Qos* qos = nullptr;
  /// The user's associations in the account that are tied to a partition.
  std::vector<InPartition> tied;

  /// The association that a job in that partition counts under.
  [[nodiscard]] InPartition in(PartitionIndex partition) const {
    for (const InPartition& one : tied) {
      if (one.partition == partition) return one;
    }
    return {partition, association, holder};
  }
};

/// Whether any QOS or association has one, enforced or not.
[[nodiscard]] bool has_budgets(const Accounting& accounting);

/// A limit's `text`, and whose it is: that of the QOS or, if that is null, of the association.
[[nodiscard]] std::string cap_words(std::string text, const TresLimit& limit, const Qos* qos,
                                    const Association* association);

class Accounts {
 public:
  Accounts(Accounting accounting, const SlurmConf& conf, FairShare& fair_share, Time start_at);

  [[nodiscard]] const Accounting& accounting() const { return accounting_; }
  [[nodiscard]] std::size_t associations() const { return members_.size(); }
  [[nodiscard]] std::string user_named(std::uint32_t uid) const;
  [[nodiscard]] bool has_partition_association(const Owner& owner, std::string_view name) const;

  /// Fills in the default account and QOS. What is not known is added, with one share.
  const Owner& owner(const std::string& user, const std::string& account, const std::string& qos);

  [[nodiscard]] bool may_use(const Owner& owner, const Partition& partition) const;

  /// Otherwise `job_limits` are those of any owner with the same QOS.
  [[nodiscard]] bool has_own_job_limits(const Owner& owner) const;
  /// For one owner and partition they always count the same uses, whatever `set_cpu_caps` does.
  /// Budgets are among them. `Cap::ask_for` is left to the caller.
  [[nodiscard]] std::vector<Cap> caps(const Owner& owner, PartitionIndex partition);
  /// The limits on accrual that a pending job counts against. Only the first can stop it.
  [[nodiscard]] std::vector<Cap> accrual_caps(const Owner& owner, PartitionIndex partition);
  /// The licence must be among the cluster's. It holds a job back as a cap does.
  [[nodiscard]] Cap license_cap(const std::string& name);
  [[nodiscard]] Cap throttle_cap(std::uint32_t array, std::int32_t most_tasks);
  /// As sacctmgr has it, such as `MaxJobsPerUser=10 of the QOS normal`; or the licence's name.
  [[nodiscard]] std::string name_of(const Cap& cap) const;
  /// The limits on a single job: its size and its time.
  [[nodiscard]] Limits job_limits(const Owner& owner, PartitionIndex partition) const;

  /// Whether any limit on run minutes, or any budget, is enforced.
  [[nodiscard]] bool caps_run_time() const { return caps_run_time_; }
  [[nodiscard]] bool has_budgets() const { return has_budgets_; }
  [[nodiscard]] bool caps_accrual() const { return caps_accrual_; }
  /// Running jobs use up their limits and spend their budgets, and budgets decay or are reset. It
  /// takes a date, not a length of time, since resets go by the calendar.
  void move_to(Time time) { timed_uses_.move_to(time); }
  /// In `accounting`. The budget still overrides any other, but is never reached.
  void lift_budget(const Cap& cap);
  /// What a job spent of its budgets before the start.
  void add_past_use(const Owner& owner, PartitionIndex partition, const Holding& held,
                    const NamedCounts& licenses, Period period);

  /// Returns false if there is no such QOS.
  bool set_cpu_caps(std::string_view qos, CpuCaps caps);

 private:
  static constexpr std::uint32_t no_parent = std::numeric_limits<std::uint32_t>::max();

  /// An account, or a user in one.
  struct Member {
    const Association* association = nullptr;
    std::uint32_t parent = no_parent;
    ShareHolder holder = FairShare::root;
    std::vector<Owner::InPartition> tied;
  };
  enum class Counted : std::uint8_t { held, run_minutes, spent, accruing };
  /// The QOS, if any; whom it is on, within the scope; and the resource.
  using UseKey = std::tuple<const Qos*, TresLimit::Scope, std::uint32_t, std::string, Counted>;
  using NamePair = std::pair<std::string, std::string>;

  const Owner& find_owner(const std::string& user, const std::string& account,
                          const std::string& qos);
  std::uint32_t account_member(const std::string& account, int depth = 0);
  std::uint32_t user_member(const std::string& user, const std::string& account);
  std::uint32_t add_user(const Association* association, const std::string& account);
  void tie_to_partition(const Association& association);
  /// None, if its association is of another partition.
  [[nodiscard]] const Limits& limits_of(std::uint32_t member, PartitionIndex partition) const;
  [[nodiscard]] std::uint32_t whom_of(const Owner& owner, TresLimit::Scope scope) const;
  Cap cap_of(const TresLimit& limit, const Qos* qos, std::uint32_t whom, Counted counted);
  void add_caps(const Owner& owner, PartitionIndex partition, Counted counted,
                std::vector<Cap>& all);
  [[nodiscard]] const Association* find(const std::string& user, const std::string& account) const;
  [[nodiscard]] std::vector<const Qos*> qos_in_force(const Owner& owner,
                                                     PartitionIndex partition) const;

  Accounting accounting_;
  const Cluster& cluster_;
  FairShare& fair_share_;
  /// By user and account; the user is empty for an account's own. One that is tied to a partition
  /// is there only if the user has no other.
  std::map<NamePair, const Association*> listed_;
  std::map<NamePair, std::uint32_t> member_positions_;
  std::map<std::string, std::string> default_accounts_;
  std::map<std::string, std::uint32_t> users_;
  std::map<std::uint32_t, std::string> user_names_;
  std::vector<Member> members_;
  std::map<std::pair<std::uint32_t, std::string>, Owner> owners_;
  /// Answers that are asked for again with every new kind of job.
  std::unordered_map<std::string, const Owner*> owners_by_names_;
  std::unordered_map<const Owner*, std::map<PartitionIndex, std::vector<Cap>>> known_caps_;
  std::map<UseKey, Use> uses_;
  std::map<std::uint32_t, Use> array_uses_;
  TimedUses timed_uses_;
  bool has_budgets_ = false;
  bool caps_accrual_ = false;
  bool caps_run_time_ = false;
};

}  // namespace sjp::engine
