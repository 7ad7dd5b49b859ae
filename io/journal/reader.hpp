// Reads the journal, whether or not sjpd is writing it.
#pragma once

#include <map>

#include "io/journal/entry.hpp"
#include "model/study/coverage.hpp"
#include "model/study/trace.hpp"

namespace sjp {

/// From `since` up to but not including `until`.
struct TimeRange {
  Time since = 0;
  Time until = never;
};

struct EntryFilter {
  TimeRange period;
  /// A bare array id stands for all its tasks, and a task also gets its array's entries.
  std::optional<JobId> job;
  /// Only the newest so many.
  std::int64_t limit = 50;
};

struct JobRecord {
  std::uint32_t uid = 0;
  std::string user;
  std::string account;
  /// Its first submission; a requeue gives it a later `submit_at`.
  Time first_at = 0;
  Time submit_at = 0;
  /// Zero until it happens.
  Time start_at = 0;
  Time end_at = 0;
  Tres size;
  Names nodes;
};

struct TimedSample {
  Time at = 0;
  Sample sample;
};

/// What happened in a period.
struct Summary {
  /// By an entry's kind and outcome.
  std::map<std::pair<std::string, std::string>, std::int64_t> entries;
  /// By reason, of placements and observations together.
  std::map<std::string, std::int64_t> declines;
  /// Of the jobs that started, for as long as each has run.
  Coverage coverage;
  /// Observations that would have given a job a partition that it did not have.
  std::int64_t would_differ = 0;
  /// Of the jobs that started, ascending.
  std::vector<Seconds> waits_s;

  /// The time that the samples cover. Stranding counts only while a job waits.
  double watched_hours = 0;
  double cpu_hours = 0;
  double allocated_cpu_hours = 0;
  double stranded_cpu_hours = 0;
  ByCause wait_s;
  ByCause idle_cpu_hours;
  ByCause idle_gpu_hours;
};

/// Each call opens the file, and throws `Error` if it cannot be read.
class JournalReader {
 public:
  explicit JournalReader(std::string path) : path_(std::move(path)) {}

  /// Oldest first. An intent is left out once its outcome is known.
  [[nodiscard]] std::vector<Entry> entries(const EntryFilter& filter) const;
  /// The newest job of that id.
  [[nodiscard]] std::optional<JobRecord> job(JobId id) const;
  [[nodiscard]] std::vector<TimedSample> samples(TimeRange period) const;
  [[nodiscard]] Summary summary(TimeRange period) const;
  /// The jobs that ran or waited in the period. One that still runs counts for the time that it has
  /// run.
  [[nodiscard]] Trace trace(TimeRange period = {}) const;
  /// Since when something has happened to no more than so many jobs.
  [[nodiscard]] Time since_last(std::int64_t jobs) const;
  /// By job number: the partitions that it would have had without sjp, if it has had others.
  [[nodiscard]] std::map<std::uint32_t, Names> own_partitions() const;
  /// When sjp first changed a job or a cap in the period.
  [[nodiscard]] std::optional<Time> first_acted_at(TimeRange period) const;

 private:
  std::string path_;
};

}  // namespace sjp
