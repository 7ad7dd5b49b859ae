// How long a job is likely to run, going by its user's recent jobs.
#pragma once

#include <map>

#include "model/study/trace.hpp"

namespace sjp {

/// The same for one name in a record and in a live queue.
using UserKey = std::size_t;
[[nodiscard]] UserKey user_key(std::string_view user);

/// All that is known of a job when its run time is guessed.
struct RunKind {
  UserKey user = 0;
  Seconds limit_s = unlimited;
  std::int32_t cpus = 0;

  auto operator<=>(const RunKind&) const = default;
};

/// The chances of each run time, for one kind of job at one moment.
class RunChances {
 public:
  struct Sample {
    Seconds run_s = 0;
    double weight = 0;
    /// Otherwise `run_s` is its age.
    bool has_ended = true;
  };

  RunChances(std::vector<Sample> samples, Seconds limit_s);

  /// Of the jobs that get as old as that, this share has ended after so long a run in all.
  [[nodiscard]] Seconds run_s(Seconds age_s, double share) const;

 private:
  /// By run time, ascending: the chance of an end just then.
  std::vector<std::pair<Seconds, double>> ends_;
  /// The chance of outlasting them all, and how old such jobs are known to get.
  double beyond_ = 1;
  Seconds oldest_s_ = 0;
  Seconds limit_s_;
};

class RunHistory {
 public:
  RunHistory() = default;
  explicit RunHistory(const Trace& trace);

  /// It uses nothing that happened at `now` or later.
  [[nodiscard]] RunChances chances(const RunKind& kind, Time now) const;

 private:
  struct Run {
    Time start_at = 0;
    Time end_at = 0;
    Seconds limit_s = 0;
    std::int32_t cpus = 0;
  };

  /// In order of start.
  std::map<UserKey, std::vector<Run>> by_user_;
  std::map<std::pair<UserKey, Seconds>, std::vector<Run>> by_limit_;
};

}  // namespace sjp
