// The jobs of a finished run, sorted into those that ask alike, and the caps that they are under.
#pragma once

#include "model/causes/diagnosis.hpp"
#include "model/study/schedule.hpp"
#include "sim/replay/terms_cache.hpp"

namespace sjp::engine {

class JobKinds {
 public:
  /// Jobs that always wait for the same cause.
  struct Kind {
    std::shared_ptr<const SizedRequest> request;
    /// One of them, as a position in the trace.
    std::uint32_t example = 0;
    Seconds limit_s = 0;
    /// In each of its partitions.
    std::vector<std::vector<Cap>> caps;
    bool lacks_default_memory = false;
    /// Null until one of them has waited.
    const Requirements* required = nullptr;
  };

  JobKinds(const Scenario& scenario, const Schedule& schedule);

  [[nodiscard]] std::size_t size() const { return kinds_.size(); }
  [[nodiscard]] std::uint32_t kind_of(std::uint32_t job) const { return kind_by_job_[job]; }
  [[nodiscard]] const Kind& operator[](std::uint32_t kind) const { return kinds_[kind]; }

  /// Counts a run against its caps from `now`, or with a `sign` of -1 no longer.
  void charge(const ScheduledJob& run, Time now, std::int32_t sign);
  void let_pass(Seconds time_s) { engine_.accounts().let_pass(time_s); }

  /// That many jobs of the kind, under the caps as they now stand.
  [[nodiscard]] PendingJobs pending(std::uint32_t kind, double jobs);

 private:
  [[nodiscard]] Diagnosis blocker_of(const Cap& cap);

  const Scenario& scenario_;
  const Schedule& schedule_;
  /// Nothing is submitted to it: it only knows the accounts, and sizes the jobs.
  Engine engine_;
  Billing billing_;
  TermsCache terms_cache_;
  std::vector<Kind> kinds_;
  std::vector<std::uint32_t> kind_by_job_;
  std::map<const SizedRequest*, Requirements> requirements_;
  std::map<std::pair<const Use*, std::int64_t>, std::string> cap_names_;
};

}  // namespace sjp::engine
