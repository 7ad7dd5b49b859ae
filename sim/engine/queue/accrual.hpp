// The limits on accrual: which pending jobs gain age, and which must wait for one of those to go.
#pragma once

#include <set>

#include "sim/engine/queue/pending_line.hpp"

namespace sjp::engine {

class Accrual {
 public:
  Accrual(const PriorityPolicy& policy, Accounts& accounts)
      : accounts_(accounts),
        is_on_(accounts.caps_accrual() && policy.multifactor && policy.weight_age > 0 &&
               !policy.accrue_always) {}

  [[nodiscard]] bool is_on() const { return is_on_; }

  /// For a job that is eligible, whether or not it has entered before. Returns whether it accrues.
  bool enter(const PendingEntry& entry, const Owner& owner, PartitionIndex partition);
  /// For any job.
  void leave(JobSlot job);
  /// The next that can now begin to accrue, in order of submission. It counts from here on.
  std::optional<JobSlot> admit_next();

 private:
  /// The jobs under the same limits.
  struct Group {
    std::vector<Cap> caps;
    std::set<std::pair<std::uint32_t, JobSlot>> waiting;
  };
  struct Ticket {
    Group* group = nullptr;
    std::uint32_t order = 0;
    bool accrues = false;
  };

  static void count(const Group& group, std::int32_t sign);

  Accounts& accounts_;
  bool is_on_;
  std::map<std::pair<const Owner*, std::uint32_t>, Group> groups_;
  /// Those with jobs that wait.
  std::vector<Group*> full_;
  /// By job.
  std::vector<Ticket> tickets_;
  bool has_vacancy_ = false;
};

}  // namespace sjp::engine
