// How long each user's jobs really run, which is often a small part of their limit.
#pragma once

#include <deque>
#include <map>

#include "model/slurm/job.hpp"

namespace sjp {

class RunTimes {
 public:
  /// Every queue should pass through here.
  void see(const std::shared_ptr<const Queue>& queue, Time now);

  /// The longest that the user's recent jobs have run, or the limit if that is less or too few have
  /// ended to tell.
  [[nodiscard]] Seconds likely_run_s(std::uint32_t uid, Seconds limit_s) const;

 private:
  struct Recent {
    /// Of jobs that have ended, the newest last.
    std::deque<Seconds> runs_s;
    /// Of the oldest job that still runs.
    Seconds age_s = 0;
  };

  std::shared_ptr<const Queue> last_;
  std::map<std::uint32_t, Recent> by_user_;
};

}  // namespace sjp
