// Why one job waited or waits, and when it should start: the same from a record and a live queue.
#pragma once

#include "model/answer/start_forecast.hpp"
#include "model/causes/obstacle.hpp"

namespace sjp {

/// A job other than the one asked about.
struct OtherJob {
  /// Empty for none, and for one that the asker may not see.
  std::string id;
  std::string user;
  std::int32_t cpus = 0;

  bool operator==(const OtherJob&) const = default;
};

struct WaitCause {
  Cause cause = Cause::latency;
  /// The cap, setting, nodes or reservation, in words.
  std::string behind;
  /// The job for which backfill keeps the room.
  std::optional<OtherJob> kept_for;

  bool operator==(const WaitCause&) const = default;
};

struct WaitSpan {
  Period period;
  WaitCause why;
  /// Of the jobs that went before it, those that were waiting when the span began.
  std::optional<std::int64_t> jobs_ahead;
};

/// A change to a job that starts it sooner.
struct Sooner {
  /// Such as `a time limit of 2 h`, and `--time=02:00:00`.
  std::string change;
  std::string flag;
  /// Nothing for a job that otherwise has no start.
  std::optional<Seconds> saved_s;
};

struct JobAnswer {
  enum class State : std::uint8_t { pending, running, ended, cancelled };

  std::string id;
  State state = State::pending;
  std::string user;
  std::string account;
  std::string partitions;
  /// Over all its nodes.
  BasicTres size;
  Seconds limit_s = unlimited;
  Time now = 0;
  Time submit_at = 0;
  Time eligible_at = never;
  Time start_at = never;

  /// From when it became eligible. They may be missing, where no record has the job.
  std::vector<WaitSpan> spans;
  /// The jobs that wanted its nodes and went, or should go, before it; and the first few of them.
  std::optional<std::int64_t> jobs_ahead;
  std::vector<OtherJob> ahead;
  /// Of a job that has started: those that came later and went before it.
  std::int64_t overtaken_by = 0;
  /// From 0 to 1: when it became eligible, or else `now`.
  std::optional<double> fair_share;
  bool fair_share_is_of_now = false;
  std::vector<Sooner> sooner;

  /// The rest is of a pending job. One that is not eligible has `not_yet` in place of a cause.
  std::optional<WaitCause> why;
  std::string not_yet;
  std::string must_act;
  std::string slurm_reason;
  /// The nodes that have room for it, which is kept.
  Names kept_nodes;
  std::string pin;
  StartForecast forecast;
  /// What backfill plans, by time limits.
  Time planned_at = never;
  std::string planned_nodes;

  /// What was hidden or assumed, a sentence each.
  Names notes;

  [[nodiscard]] ByCause wait_s() const;
  void take(const Obstacle& obstacle);
};

[[nodiscard]] std::string_view to_string(JobAnswer::State state);

/// A pending job's present cause is known better than its past, so the last span takes it where the
/// record found none, or the same thing behind another.
void settle_last_span(JobAnswer& answer);

/// What the words of `PrivateData` keep from the job's owner.
void hide_private_data(JobAnswer& answer, const Names& private_data);

/// With the job for which room is kept.
[[nodiscard]] std::string behind_text(const WaitCause& why);

/// Why it waits or waited, when it should start, and what would start it sooner.
[[nodiscard]] Names sentences_of(const JobAnswer& answer);

/// When a job should start, as one sentence.
[[nodiscard]] std::string forecast_sentence(const StartForecast& forecast, Time now);

}  // namespace sjp
