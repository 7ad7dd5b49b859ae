// Which pending jobs are dormant. Behind a cap, jobs that are alike start and are lent in the order
// of their ids. One round of decisions reaches only those that the cap admits at once, those that
// could be changed or have room, and the first that is refused. The rest need not be looked at.
#pragma once

#include <map>

#include "sim/engine/engine.hpp"

namespace sjp::engine {

class Dormancy {
  struct Kind;

 public:
  struct Membership {
    Kind* kind = nullptr;

    [[nodiscard]] bool is_dormant(JobId id) const;
  };

  /// `most_changes` is how many jobs one round may change. With zero, no job is dormant.
  Dormancy(const Engine& engine, std::size_t most_changes)
      : engine_(engine), most_changes_(most_changes) {}

  /// For a job that has just been submitted.
  [[nodiscard]] Membership join(JobId id, JobSlot slot, const JobDetail& detail);
  /// For a job that starts, or changes in any way. It is then never dormant again.
  void leave(Membership& membership, JobId id);
  /// Wakes the jobs that a decision could now reach, and returns them.
  [[nodiscard]] std::vector<JobId> wake();

 private:
  using Key = std::pair<const PendingLine*, Seconds>;

  struct Kind {
    Key key;
    /// How many its caps admit at once.
    std::size_t within_caps = 0;
    std::int32_t cpus = 1;
    /// The hook has marked some, so that they may be moved or widened.
    bool is_marked = false;
    std::size_t awake = 0;
    std::map<JobId, JobSlot> dormant;
    JobId last;
    Time last_eligible_at = 0;
  };

  [[nodiscard]] std::size_t reach_in(const Kind& kind) const;

  const Engine& engine_;
  std::size_t most_changes_;
  std::map<Key, Kind> kinds_;
};

}  // namespace sjp::engine
