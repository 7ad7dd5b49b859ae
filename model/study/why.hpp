// Why the jobs of a record or a replay waited, and why its CPUs and GPUs were idle.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/causes/cause.hpp"
#include "model/slurm/job.hpp"
#include "model/util/time.hpp"

namespace sjp {

/// Something that the record shows, and that the site's files do not state.
struct Inference {
  /// `outage`, `cap` or `capacity`.
  std::string kind;
  /// A sentence.
  std::string what;
  /// The file that would state it, the header of its table if it is one, and the line.
  std::string file;
  std::string columns;
  std::string line;
  /// The unexplained waiting that it would explain.
  double wait_s = 0;
};

struct Why {
  /// Seconds of waiting, by a name.
  using Table = std::map<std::string, ByCause>;

  ByCause wait_s;
  ByCause idle_cpu_hours;
  ByCause idle_gpu_hours;
  /// The part of `wait_s[Cause::limit]` in which the job would have fitted.
  double limit_beside_room_s = 0;
  /// The part of `wait_s` that is of jobs with GPUs.
  double gpu_wait_s = 0;
  /// All that count, and of those the ones that never started.
  double jobs = 0;
  double pending_jobs = 0;
  double cancelled_jobs = 0;
  double users = 0;
  double user_mean_wait_s = 0;
  /// The jobs that Slurm's own Reason puts at a limit, and those of them that we found at one.
  double jobs_capped_by_reason = 0;
  double jobs_found_capped = 0;
  /// By the cap or setting behind it, in words. Waiting with none behind it is left out.
  Table behind;
  /// By the name of a grouping, and then of a group.
  std::map<std::string, Table> by;

  /// Means over equal steps of this time.
  Time from = 0;
  Time until = 0;
  std::vector<ByCause> waiting_jobs;
  std::vector<ByCause> idle_cpus;
  std::vector<ByCause> idle_gpus;

  /// Of a record only: what had to be assumed, a sentence each; and what it reveals.
  std::vector<std::string> assumed;
  std::vector<Inference> inferred;

  /// The jobs that a cap held for some time, in ascending order. It is not kept in a mean.
  std::vector<JobId> capped;

  [[nodiscard]] double mean_wait_s() const { return jobs > 0 ? wait_s.total() / jobs : 0; }
  /// Most of the waiting is of jobs with GPUs.
  [[nodiscard]] bool is_about_gpus() const { return 2 * gpu_wait_s > wait_s.total(); }

  /// Adds the sums of another. All else stays that of the first.
  void add(const Why& other, double times);
  /// What lies behind the most waiting of that cause, or nothing.
  [[nodiscard]] std::string most_behind(Cause cause) const;
};

/// The rows that have any waiting, the most first.
[[nodiscard]] std::vector<std::pair<std::string, ByCause>> ranked(const Why::Table& table);
[[nodiscard]] std::vector<CauseInfo> ranked(const ByCause& amounts);

}  // namespace sjp
