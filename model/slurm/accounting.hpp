// QOS and associations, as sacctmgr shows them. Usage is not here: it follows from the queue.
#pragma once

#include "model/slurm/cluster.hpp"

namespace sjp {

/// `MaxTRESPerUser` and `MaxTRESPerAccount`, in CPUs: the caps that the pulse raises.
struct CpuCaps {
  std::int32_t per_user = no_cap;
  std::int32_t per_account = no_cap;

  bool operator==(const CpuCaps&) const = default;
};

/// A limit on a resource, other than those on CPUs and jobs that have fields of their own.
struct TresLimit {
  enum class Scope : std::uint8_t { group, user, account, job };

  Scope scope = Scope::group;
  /// As Slurm names it: `mem`, `node`, `billing`, `gres/gpu:a100` or `license/matlab`.
  std::string tres;
  /// It is on the amount times the minutes that are left of each running job's time limit.
  bool run_minutes = false;
  /// Memory is in MB.
  std::int64_t most = 0;

  bool operator==(const TresLimit&) const = default;

  /// It is on jobs, or on a part of the nodes, held at one time.
  [[nodiscard]] bool is_on_room() const {
    return !run_minutes && (tres == "jobs" || tres == "cpu" || tres == "mem" || tres == "node" ||
                            tres.starts_with("gres/"));
  }
};

/// As sacctmgr takes it for a QOS, such as `MaxTRESPerUser=cpu=400` or `GrpJobs=10`.
[[nodiscard]] std::string to_string(const TresLimit& limit);

/// The limits that a QOS and an association have in common.
struct Limits {
  std::int32_t group_cpus = no_cap;
  std::int32_t group_jobs = no_cap;
  std::int32_t cpus_per_job = no_cap;
  /// `MaxJobsPerUser` of a QOS; `MaxJobs` of an association.
  std::int32_t jobs_per_user = no_cap;
  Seconds max_wall_s = unlimited;
  /// Any limit on jobs submitted.
  bool caps_submissions = false;
  /// Any limit on jobs that accrue age.
  bool caps_accrual = false;
  /// Any limit or minimum beyond the fields above.
  bool caps_more = false;
  /// Those of them that are on an amount. Only sacctmgr's tables give those on run minutes.
  std::vector<TresLimit> others;
  /// There is one beyond those too, such as a budget of minutes.
  bool caps_unlisted = false;

  bool operator==(const Limits&) const = default;
};

struct Qos {
  std::string name;
  std::uint32_t priority = 0;
  double usage_factor = 1;
  CpuCaps cpu_caps;
  std::int32_t jobs_per_account = no_cap;
  Limits limits;
  bool deny_on_limit = false;
  /// The QOS whose jobs this one's may preempt. Only sacctmgr's tables give them.
  Names preempts;
  /// How its own jobs are preempted, as in `Partition`; empty for the cluster's way.
  std::string preempt_mode;
  Seconds grace_s = 0;
  std::optional<Seconds> preempt_exempt_s;

  bool operator==(const Qos&) const = default;
};

struct Association {
  std::string account;
  /// Empty for the account's own association, which alone has a `parent`.
  std::string user;
  std::string parent;
  /// Known on a live cluster, and assigned by the simulator.
  std::optional<std::uint32_t> uid;
  std::string partition;
  std::uint32_t shares = 1;
  /// `Fairshare=parent`.
  bool shares_of_parent = false;
  /// This is the user's default account.
  bool is_default = false;
  std::string default_qos;
  Names qos;
  Limits limits;

  bool operator==(const Association&) const = default;
};

/// The QOS of a job that names none. Either may be null; `root` is that account's own.
[[nodiscard]] std::string_view default_qos(const Association* own, const Association* root);

/// Both lists are empty on a cluster without slurmdbd.
struct Accounting {
  std::vector<Qos> qos;
  std::vector<Association> associations;

  bool operator==(const Accounting&) const = default;

  [[nodiscard]] const Qos* find_qos(std::string_view name) const;
};

}  // namespace sjp
