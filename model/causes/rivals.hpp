// Why a job that has room does not start: what the schedulers do for the jobs that lack it.
#pragma once

#include <unordered_map>

#include "model/causes/moment.hpp"

namespace sjp {

/// The jobs for which backfill plans a later start. We know neither their exact order nor its
/// plan, so room counts as kept if any order could have kept it.
class Rivals {
 public:
  void add(const PendingJobs& pending);

  /// For jobs that have room on the `usable` nodes: `reserved`, `latency` or `unexplained`.
  [[nodiscard]] Diagnosis diagnosis_of(const Moment& moment, const PendingJobs& pending,
                                       NodeSet usable);

 private:
  struct Rival {
    const Requirements* required = nullptr;
    double jobs = 0;
    std::uint32_t first_job = 0;
    std::int64_t front = 0;
    /// Unset until it is needed.
    std::optional<Time> earliest_at;
  };

  /// Takes from `usable` the nodes that the rival may have booked before that time.
  static bool book(const Moment& moment, Rival& rival, Time before, NodeSet& usable);
  [[nodiscard]] std::string_view reached_depth(const Moment& moment,
                                               const PendingJobs& pending) const;

  std::vector<Rival> all_;
  bool is_in_order_ = true;
  std::unordered_map<const Requirements*, std::size_t> positions_;

  /// The jobs that take up backfill's turns, by the setting that counts them and whose they are.
  std::unordered_map<std::uint64_t, double> turns_;
};

}  // namespace sjp
