// What a job of a trace asks for, and the partitions that a site's rule gives it.
#pragma once

#include <set>

#include "sim/engine/engine.hpp"

namespace sjp::engine {

class Router {
 public:
  /// The engine is one of the scenario's own cluster. Nothing is submitted to it.
  Router(const Scenario& scenario, Engine& engine);

  /// It names partitions only if the trace has the job in one that is not managed.
  [[nodiscard]] Request request_of(const TraceJob& job);
  [[nodiscard]] const Owner& owner_of(const TraceJob& job);

  /// For `recorded`, `static_rule` or `open`. If none could ever run the job, those that come
  /// closest, so that its demand tells why.
  [[nodiscard]] std::vector<PartitionIndex> partitions(PlacementKind rule, const TraceJob& job,
                                                       const Request& request);
  [[nodiscard]] Seconds limit_s(const Request& request, std::span<const PartitionIndex> partitions);
  [[nodiscard]] JobTerms terms(const TraceJob& job, const Request& request,
                               std::span<const PartitionIndex> partitions);

  /// What it had to leave out of the jobs that it has seen.
  [[nodiscard]] Names warnings() const { return {warnings_.begin(), warnings_.end()}; }

 private:
  void set_other_tres(const TraceJob& job, Request& request);
  [[nodiscard]] std::vector<PartitionIndex> recorded(const TraceJob& job) const;
  [[nodiscard]] DenyReason denial(const TraceJob& job, const Request& request,
                                  PartitionIndex partition);
  [[nodiscard]] bool is_too_large(const TraceJob& job, const Request& request);
  [[nodiscard]] bool is_fat(const Tres& amount) const;

  const Scenario& scenario_;
  const Trace& trace_;
  Engine& engine_;
  std::vector<PartitionIndex> all_;
  std::vector<bool> managed_;
  std::vector<bool> fat_;
  bool knows_features_ = false;
  std::set<std::string> warnings_;
};

}  // namespace sjp::engine
