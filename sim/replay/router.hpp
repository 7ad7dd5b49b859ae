// What a job of a trace asks for, and the partitions that a site's rule gives it.
#pragma once

#include <map>
#include <set>

#include "sim/engine/engine.hpp"
#include "sim/replay/scenario/scenario.hpp"

namespace sjp::engine {

class Router {
 public:
  /// Counts of the jobs for which something was left out or assumed.
  using Tallies = std::vector<std::int64_t*>;

  struct Admission {
    JobTerms terms;
    Access access = Access::granted;
  };

  /// The engine is one of the scenario's own cluster. Nothing is submitted to it.
  Router(const Scenario& scenario, Engine& engine);

  /// A job that has no limit of its own gets one, if its partition's usual one would not do.
  [[nodiscard]] TraceJob with_fitting_limit(TraceJob job) const {
    if (job.limit_s == 0 || job.limit_s == unlimited) job.limit_s = fitting_limit_s(job);
    return job;
  }
  /// It names partitions only if the job is taken to have come with `-p`.
  [[nodiscard]] Request request_of(const TraceJob& job);
  [[nodiscard]] const Owner& owner_of(const TraceJob& job);
  /// Those of the trace that the cluster has.
  [[nodiscard]] std::vector<PartitionIndex> recorded(const TraceJob& job) const;
  /// For `recorded`, `static_rule` or `open`. If none could ever run the job, those that come
  /// closest, so that its demand tells why.
  [[nodiscard]] std::vector<PartitionIndex> partitions(PlacementKind rule, const TraceJob& job,
                                                       const Request& request);
  [[nodiscard]] Seconds limit_s(const Request& request, std::span<const PartitionIndex> partitions);
  [[nodiscard]] Admission admit(const TraceJob& job, const Request& request,
                                std::span<const PartitionIndex> partitions);

  /// What has applied since the last `request_of`. The caller adds one for each such job.
  [[nodiscard]] const Tallies& tallies() const { return noted_; }
  /// What it had to leave out or assume, by falling number of jobs.
  [[nodiscard]] Names warnings() const;

 private:
  struct Note {
    std::int64_t jobs = 0;
    /// What stands for the `{}` in its text.
    std::set<std::string> names;
  };

  void note(const std::string& text, const Names& names = {});
  [[nodiscard]] Seconds fitting_limit_s(const TraceJob& job) const;
  [[nodiscard]] std::vector<PartitionIndex> by_rule(PlacementKind rule, const TraceJob& job,
                                                    const Request& request);
  void set_other_tres(const TraceJob& job, Request& request);
  void set_names(const TraceJob& job, Request& request);
  void set_partitions(const TraceJob& job, Request& request);
  /// The first form of the request that some partition can hold.
  [[nodiscard]] Request eased(const TraceJob& job, Request request);

  [[nodiscard]] DenyReason denial(const TraceJob& job, const Request& request,
                                  PartitionIndex partition);
  [[nodiscard]] bool is_too_large(const TraceJob& job, const Request& request);
  [[nodiscard]] bool is_fat(const Tres& amount) const;

  const Scenario& scenario_;
  const Trace& trace_;
  Engine& engine_;
  std::vector<PartitionIndex> all_;
  std::vector<bool> open_;
  std::vector<bool> fat_;
  bool knows_features_ = false;
  /// By what follows "12 jobs: ".
  std::map<std::string, Note> notes_;
  Tallies noted_;
};

}  // namespace sjp::engine
