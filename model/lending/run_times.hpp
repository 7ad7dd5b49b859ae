// How long each user's jobs really run, which is often a small part of their limit.
#pragma once

#include <boost/container/flat_map.hpp>
#include <deque>
#include <unordered_map>

#include "model/slurm/queue.hpp"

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
    Seconds longest_s = 0;
    /// How many of the jobs that still run began at each time.
    boost::container::flat_map<Time, std::int32_t> running_since;
  };

  std::shared_ptr<const Queue> last_;
  Time now_ = 0;
  std::unordered_map<std::uint32_t, Recent> by_user_;
};

}  // namespace sjp
