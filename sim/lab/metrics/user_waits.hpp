// The mean wait over users, in which one with many jobs counts no more than any other.
#pragma once

#include "sim/replay/users.hpp"

namespace sjp {

class UserWaits {
 public:
  explicit UserWaits(const Trace& trace) : by_user_(trace.labels.size()) {}

  void add(const TraceJob& job, Seconds wait_s) {
    Sum& sum = by_user_[engine::user_of(job)];
    if (sum.jobs++ == 0) ++users_;
    sum.wait_s += static_cast<double>(wait_s);
  }

  [[nodiscard]] double users() const { return users_; }
  [[nodiscard]] double mean_s() const {
    double mean_s = 0;
    for (const Sum& sum : by_user_) mean_s += sum.jobs > 0 ? sum.wait_s / sum.jobs / users_ : 0;
    return mean_s;
  }

 private:
  struct Sum {
    double jobs = 0;
    double wait_s = 0;
  };

  std::vector<Sum> by_user_;
  double users_ = 0;
};

}  // namespace sjp
