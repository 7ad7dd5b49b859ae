// Cuts each wait of a schedule into spans with one cause each, and sums what stood idle.
#pragma once

#include <functional>

#include "model/study/why.hpp"
#include "sim/lab/why/queue_history.hpp"

namespace sjp {

/// The totals are exact. So are the causes, as long as a look at every change of the queue takes
/// under a second or so. Beyond that the queue is looked at between every so many changes, a
/// thousand times at least, and in the middle of each wait that falls between two looks.
class Survey {
 public:
  struct Span {
    Period period;
    /// A position in `diagnoses`.
    std::uint32_t diagnosis = 0;
  };
  /// The wait is the job's last, and the spans are all of the job's, in order of time.
  using Visit = std::function<void(const JobWait&, std::span<const Span>)>;

  /// `held_until` is empty, or has for each job the time until which something evidently held it,
  /// so that it kept room from no other. With a `focus`, only what lies within it is to be trusted.
  Survey(const Scenario& scenario, const Schedule& schedule, std::span<const Time> held_until,
         Period focus = {});

  /// With what was idle, and the course over time.
  [[nodiscard]] const Why& outline() const { return outline_; }
  [[nodiscard]] const std::vector<Diagnosis>& diagnoses() const { return diagnoses_; }
  /// Those that waited, in the trace's order.
  void for_each_job(const Visit& visit) const;

 private:
  /// What is known of one wait beyond the findings of its kind.
  struct Own {
    /// It was seen to be over from then, but for the scheduler's next pass.
    Time due_from = never;
    /// Of one that no look met.
    std::optional<std::uint32_t> diagnosis;
  };

  void walk(const std::vector<Time>& edges, Period focus);
  [[nodiscard]] IdleByCause look_at_queue(Period cell);
  void count_idle(Period cell, ByCause at_middle, double amount_s, ByCause& hours,
                  std::vector<ByCause>& steps) const;
  void spread(std::vector<ByCause>& steps, Period cell, const ByCause& amounts) const;
  [[nodiscard]] std::uint32_t number_of(const Diagnosis& diagnosis);
  void add_spans(std::size_t wait, std::vector<Span>& spans) const;
  void weigh_evidence(const TraceJob& job, std::vector<Span>& spans) const;

  const Trace& trace_;
  bool is_record_;
  Seconds pass_s_;
  QueueHistory history_;
  Why outline_;
  Period used_;
  std::vector<Diagnosis> diagnoses_;
  std::map<Diagnosis, std::uint32_t> numbers_;
  std::uint32_t latency_;
  std::uint32_t unexplained_;
  /// By kind of job, in order of time.
  std::vector<std::vector<Span>> findings_;
  /// By wait.
  std::vector<Own> own_;
};

/// The schedule has a job. A record is gone through a second time if room seemed to be kept for
/// jobs that then turned out to be held.
[[nodiscard]] std::unique_ptr<Survey> survey_of(const Scenario& scenario, const Schedule& schedule,
                                                Period focus = {});

}  // namespace sjp
