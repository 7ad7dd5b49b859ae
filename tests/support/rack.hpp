// Builders for the clusters, requests and queues that the model's tests decide over.
#pragma once

#include <functional>

#include "model/edit/job_change.hpp"
#include "model/edit/manual_edits.hpp"
#include "model/pending/pin_expiry.hpp"
#include "model/pending/recheck.hpp"
#include "model/pending/starvation.hpp"
#include "model/placement/place.hpp"
#include "model/placement/scored_table.hpp"
#include "tests/support/mark_text.hpp"

namespace sjp::test {

inline constexpr std::int64_t gb = 1024;

/// A batch job of one task that states its memory and a limit of an hour.
[[nodiscard]] Request ask(std::int32_t cpus, std::int64_t mem_mb);

/// A cluster and its queue at one moment, in enforce mode. Tests edit the members as they like.
class Rack {
 public:
  Rack();

  /// Fifteen idle nodes in the partitions slim1, slim2, fat1 and fat2, by falling tier.
  [[nodiscard]] static Rack slim_fat();

  Cluster cluster;
  Accounting accounting;
  Reservations reservations;
  struct {
    std::vector<Job> jobs;
    std::vector<PlannedStart> plans;
  } queue;
  NodeStates states;
  Settings settings;
  Time now = 1'000'000;

  /// Adds the node to those partitions, making any that is new. The first made is the default.
  Node& add_node(const std::string& name, std::int32_t cpus, std::int64_t mem_mb,
                 const Names& partitions);
  [[nodiscard]] Partition& partition(std::string_view name);
  [[nodiscard]] NodeIndex index_of(std::string_view node) const;
  [[nodiscard]] NodeState& state_of(std::string_view node) { return states[index_of(node)]; }

  /// Starts a job now.
  JobId run(std::string_view node, Request request);
  /// Queues the request as it is, on Resources, and in the default partition if it names none.
  JobId enqueue(Request request, std::uint32_t priority = 1);
  /// Queues it as the hook leaves it.
  JobId submit(const Request& request, std::uint32_t priority = 1);
  void finish(JobId id);

  [[nodiscard]] Job& job(JobId id);
  [[nodiscard]] const Request& request_of(JobId id) { return job(id).detail->request; }
  [[nodiscard]] MarkText mark_of(JobId id) { return MarkText(job(id).detail->mark); }
  void edit(JobId id, const std::function<void(JobDetail&)>& change);
  void apply(const JobChange& change);
  /// Applies them all, and returns how many there were.
  std::size_t apply(const ChangeSet& plan);

  [[nodiscard]] Snapshot snapshot() const;
  [[nodiscard]] Table table() const { return build_table(snapshot(), settings, {}); }
  [[nodiscard]] Placement place(const Request& request) const;
  [[nodiscard]] ChangeSet recheck(const ManualEdits& manual_edits = {}, bool may_pin = true) const;
  [[nodiscard]] ChangeSet release_pins() const;
  [[nodiscard]] ChangeSet widen_starved() const;

  /// The partitions joined by commas, then `@node` if pinned; or the reason for the decline.
  [[nodiscard]] std::string answer(const Request& request) const;
  /// The same of a queued job.
  [[nodiscard]] std::string where(JobId id);

 private:
  std::uint32_t last_id_ = 0;
};

}  // namespace sjp::test
