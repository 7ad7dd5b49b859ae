// Who a job runs for, and the limits of its QOS and association.
#pragma once

#include <map>
#include <tuple>

#include "model/slurm/accounting.hpp"
#include "model/slurm/job.hpp"
#include "sim/engine/priority/fair_share.hpp"

namespace sjp::engine {

/// What the running jobs under one limit hold.
struct Use {
  std::int64_t cpus = 0;
  std::int64_t jobs = 0;
};

struct Cap {
  Use* use = nullptr;
  std::int32_t cpus = no_cap;
  std::int32_t jobs = no_cap;
  Reason cpu_reason = Reason::usage_limit;
  /// What one job adds to `Use::jobs`. It is more than one where the cap is on licences.
  std::int32_t each = 1;
  Reason jobs_reason = Reason::usage_limit;
};

/// The first cap that holds back a job of `cpus`, or `Reason::none`.
[[nodiscard]] inline Reason capping_reason(const std::vector<Cap>& caps, std::int32_t cpus) {
  for (const Cap& cap : caps) {
    if (cap.use->jobs + cap.each > cap.jobs) return cap.jobs_reason;
    if (cap.use->cpus + cpus > cap.cpus) return cap.cpu_reason;
  }
  return Reason::none;
}

/// An association with a QOS.
struct Owner {
  /// These count from 0.
  std::uint32_t user = 0;
  std::uint32_t association = 0;
  ShareHolder holder = 0;
  std::string account;
  std::string qos_name;
  /// Null for a QOS that is not defined.
  const Qos* qos = nullptr;
};

class Accounts {
 public:
  Accounts(Accounting accounting, const Cluster& cluster, FairShare& fair_share);

  [[nodiscard]] const Accounting& accounting() const { return accounting_; }
  [[nodiscard]] std::size_t associations() const { return members_.size(); }
  [[nodiscard]] std::string user_named(std::uint32_t uid) const;
  [[nodiscard]] bool has_partition_association(const Owner& owner, std::string_view name) const;

  /// Fills in the default account and QOS. What is not known is added, with one share.
  const Owner& owner(const std::string& user, const std::string& account, const std::string& qos);

  /// For one owner and partition they always count the same uses, whatever `set_cpu_caps` does.
  [[nodiscard]] std::vector<Cap> caps(const Owner& owner, PartitionIndex partition);
  /// The licences must be among the cluster's. They hold a job back as a cap does.
  [[nodiscard]] Cap license_cap(const NamedCount& asked);
  /// The limits on a single job: its CPUs and its time.
  [[nodiscard]] Limits job_limits(const Owner& owner, PartitionIndex partition) const;
  /// Returns false if there is no such QOS.
  bool set_cpu_caps(std::string_view qos, CpuCaps caps);

 private:
  static constexpr std::uint32_t no_parent = std::numeric_limits<std::uint32_t>::max();

  /// An account, or a user in one.
  struct Member {
    const Association* association = nullptr;
    std::uint32_t parent = no_parent;
    ShareHolder holder = FairShare::root;
  };
  enum class Scope : std::uint8_t { qos, qos_user, qos_account, member, license };
  using NamePair = std::pair<std::string, std::string>;

  std::uint32_t account_member(const std::string& account, int depth = 0);
  std::uint32_t user_member(const std::string& user, const std::string& account);
  [[nodiscard]] const Association* find(const std::string& user, const std::string& account) const;
  [[nodiscard]] std::vector<const Qos*> qos_in_force(const Owner& owner,
                                                     PartitionIndex partition) const;

  Accounting accounting_;
  const Cluster& cluster_;
  FairShare& fair_share_;
  /// By user and account; the user is empty for an account's own.
  std::map<NamePair, const Association*> listed_;
  std::map<NamePair, std::uint32_t> member_positions_;
  std::map<std::string, std::string> default_accounts_;
  std::map<std::string, std::uint32_t> users_;
  std::map<std::uint32_t, std::string> user_names_;
  std::vector<Member> members_;
  std::map<std::pair<std::uint32_t, std::string>, Owner> owners_;
  std::map<std::tuple<Scope, const Qos*, std::uint32_t>, Use> uses_;
};

}  // namespace sjp::engine
