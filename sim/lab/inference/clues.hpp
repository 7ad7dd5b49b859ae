// What a record reveals that the site's files do not state. Its unexplained waiting is the clue.
#pragma once

#include <functional>

#include "model/study/schedule.hpp"
#include "model/study/why.hpp"
#include "sim/replay/scenario/scenario.hpp"

namespace sjp {

class Clues {
 public:
  /// The stretches are by job, and then in order of time. An inference must explain `least_s`.
  Clues(const Scenario& site, const Schedule& schedule, std::span<const QueuedTime> unexplained,
        Seconds pass_length_s, double least_s);

  const Scenario& scenario;
  const Trace& trace;
  const Schedule& record;
  std::span<const QueuedTime> waits;
  /// A scheduler answers a change within this time.
  Seconds pass_s;

  /// Null for a job that never started.
  [[nodiscard]] const ScheduledJob* run_of(std::uint32_t job) const {
    return job < runs_.size() ? runs_[job] : nullptr;
  }
  /// The run that came at the end of that stretch, or null.
  [[nodiscard]] const ScheduledJob* run_after(std::size_t wait) const;
  /// Whether it started in answer to the end of a job.
  [[nodiscard]] bool follows_own_job(const ScheduledJob& run) const;
  [[nodiscard]] bool follows_any_job(const ScheduledJob& run) const;

  /// Of the cluster's CPUs.
  [[nodiscard]] double busy_share_at(Time time) const;

  /// Empty until an inference has claimed the stretch.
  [[nodiscard]] std::string_view guess_for(std::size_t wait) const {
    return guesses_[claims_[wait]];
  }
  /// Gives it the stretches that it covers and that are still unclaimed, if they are enough.
  void claim(Inference inference, std::string guess,
             const std::function<bool(std::size_t)>& covers);
  [[nodiscard]] const std::vector<Inference>& inferences() const { return inferences_; }

 private:
  double least_s_;
  std::vector<const ScheduledJob*> runs_;
  /// All ascending. The first is by user, and the others have the CPUs of all up to each.
  std::vector<std::pair<Label, Time>> own_ends_;
  std::vector<std::pair<Time, std::int64_t>> starts_;
  std::vector<std::pair<Time, std::int64_t>> ends_;
  double cpus_;
  std::vector<std::uint32_t> claims_;
  Names guesses_ = {""};
  std::vector<Inference> inferences_;
};

/// A cap for each user that several of them stop at.
void infer_caps(Clues& clues);
/// Times in which nothing started, and after which several users' jobs started at once.
void infer_standstills(Clues& clues);
/// Nodes that stood empty while jobs waited for other nodes.
void infer_outages(Clues& clues);
/// More in use than slurm.conf has.
[[nodiscard]] std::vector<Inference> infer_capacity(const Scenario& scenario,
                                                    const Schedule& record);

}  // namespace sjp
