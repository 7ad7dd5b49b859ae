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

  /// It differs at most in `most`, so that one overrides the other.
  [[nodiscard]] bool is_like(const TresLimit& other) const {
    return scope == other.scope && run_minutes == other.run_minutes && tres == other.tres;
  }
  /// It is on jobs, or on a part of the nodes, held at one time.
  [[nodiscard]] bool is_on_room() const {
    return !run_minutes && (tres == "jobs" || tres == "cpu" || tres == "mem" || tres == "node" ||
                            tres.starts_with("gres/"));
  }
};

/// As sacctmgr takes it for a QOS, such as `MaxTRESPerUser=cpu=400` or `GrpJobs=10`.
[[nodiscard]] std::string to_string(const TresLimit& limit);

/// A limit that is not on what running jobs hold together, nor a plain one on a job's size.
struct FurtherLimit {
  enum class Key : std::uint8_t {
    grp_submit_jobs,
    submit_jobs_per_account,
    /// `MaxSubmitJobs`, of an association.
    submit_jobs_per_user,
    grp_jobs_accrue,
    jobs_accrue_per_account,
    /// `MaxJobsAccrue`, of an association.
    jobs_accrue_per_user,
    grp_tres_mins,
    /// In minutes.
    grp_wall,
    tres_mins_per_job,
    tres_per_node,
    min_tres_per_job,
    /// One that we know no more of.
    unknown,
  };

  Key key = Key::unknown;
  /// As in `TresLimit`. Empty for a limit that is on no resource.
  std::string tres;
  std::int64_t amount = 0;

  bool operator==(const FurtherLimit&) const = default;
  [[nodiscard]] bool is_on_submissions() const { return key <= Key::submit_jobs_per_user; }
  [[nodiscard]] bool is_on_accrual() const {
    return key >= Key::grp_jobs_accrue && key <= Key::jobs_accrue_per_user;
  }
  [[nodiscard]] bool is_budget() const { return key == Key::grp_tres_mins || key == Key::grp_wall; }
};

/// As sacctmgr takes it for a QOS, such as `GrpTRESMins`.
[[nodiscard]] std::string_view to_string(FurtherLimit::Key key);

/// The limits that a QOS and an association have in common.
struct Limits {
  std::int32_t group_cpus = no_cap;
  std::int32_t group_jobs = no_cap;
  std::int32_t cpus_per_job = no_cap;
  /// `MaxJobsPerUser` of a QOS; `MaxJobs` of an association.
  std::int32_t jobs_per_user = no_cap;
  Seconds max_wall_s = unlimited;
  std::vector<TresLimit> others;
  std::vector<FurtherLimit> further;

  bool operator==(const Limits&) const = default;
  [[nodiscard]] bool caps_submissions() const;
  /// Any limit on jobs that accrue age.
  [[nodiscard]] bool caps_accrual() const;
};

struct Qos {
  std::string name;
  std::uint32_t priority = 0;
  double usage_factor = 1;
  CpuCaps cpu_caps;
  std::int32_t jobs_per_account = no_cap;
  Limits limits;
  /// As sacctmgr spells them, such as `DenyOnLimit`.
  Names flags;
  std::optional<double> limit_factor;
  std::optional<double> usage_threshold;
  std::optional<std::uint32_t> min_prio_threshold;
  /// The QOS whose jobs this one's may preempt.
  Names preempts;
  /// How its own jobs are preempted, as in `Partition`; empty for the cluster's way.
  std::string preempt_mode;
  /// `PreemptMode` has `WITHIN` or `PRIORITY`, so that who preempts whom turns on jobs' priorities.
  bool preempts_by_priority = false;
  Seconds grace_s = 0;
  std::optional<Seconds> preempt_exempt_s;

  bool operator==(const Qos&) const = default;
  [[nodiscard]] bool has_flag(std::string_view flag) const;
};

/// The most accounts that one may have above it.
inline constexpr int max_account_depth = 1000;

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

/// Every limit on what running jobs hold together, in one form. Jobs count as the resource `jobs`.
[[nodiscard]] std::vector<TresLimit> running_caps(const Limits& limits);
[[nodiscard]] std::vector<TresLimit> running_caps(const Qos& qos);

/// Sets one of those, or a limit on a job's size. A `most` of `no_cap` lifts it.
void set_limit(Qos& qos, const TresLimit& limit);

/// Those of a job and of its partition, of which either may be null. Of each limit, Slurm applies
/// the first that these set, and only then the association's.
[[nodiscard]] std::vector<const Qos*> qos_in_force(const Qos* own, const Qos* of_partition);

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
