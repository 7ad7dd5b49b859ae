// What Slurm's commands tell an ordinary user of one job. All calls are read-only.
#pragma once

#include "model/study/trace.hpp"

namespace sjp {

/// A pending job, or task, as squeue shows it.
struct SqueueRow {
  /// Without its labels.
  TraceJob job;
  std::string user;
  std::string account;
  std::string partitions;
  std::string qos;
  std::string reservation;
  std::string constraint;
  std::string nodelist;
  std::string exclude;
  std::string dependency;
  std::string licenses;
  std::string other_tres;
  std::string reason;
  /// By backfill's plan.
  Time planned_at = never;
};

/// Those with that number: the job, or the tasks of its array. Empty if none is pending, or
/// `PrivateData` hides them. One that is not eligible has an `eligible_at` of `never`.
[[nodiscard]] std::vector<SqueueRow> pending_in_squeue(std::uint32_t number);

/// Of the pending jobs that this user can see.
[[nodiscard]] std::map<JobId, std::uint32_t> priorities_in_squeue();

struct AccountedJob {
  /// As sacct has it, which is another for a task that was asked for by its own number.
  std::string id;
  /// From the first time at which it was eligible until it last started or left, or else now.
  Period wait;
  /// `MaxRSS`, by the id of the job or task.
  std::map<std::string, std::int64_t> used_mb;
};

/// Nothing if slurmdbd has no such job for this user.
[[nodiscard]] std::optional<AccountedJob> job_in_sacct(const std::string& id, Time now);

/// Nothing if sshare does not tell.
[[nodiscard]] std::optional<double> fair_share_in_sshare(const std::string& user,
                                                         const std::string& account);

/// Accounting has only the licences that `AccountingStorageTRES` lists, so this asks squeue for
/// those of the jobs that run or wait.
void add_licenses_from_squeue(Trace& trace);

/// Gives the trace these as its pending jobs of that number, in place of what it had.
void put_in_trace(const std::vector<SqueueRow>& rows, Time now, Trace& trace);

}  // namespace sjp
