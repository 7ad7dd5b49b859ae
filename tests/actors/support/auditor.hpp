// Holds each loan to the terms that the site's tables gave its job before sjp came. It uses nothing
// from model/lending.
#pragma once

#include <map>

#include "model/slurm/snapshot.hpp"

namespace sjp::test {

class Auditor {
 public:
  explicit Auditor(Accounting before_sjp) : before_(std::move(before_sjp)) {}

  /// Of a job that Slurm has just taken.
  void see_submission(const Job& job);
  /// The first term that a job has lost, or nothing.
  [[nodiscard]] std::string breach_in(const Snapshot& snapshot) const;

 private:
  [[nodiscard]] std::string breach_of(const Request& now, const Request& submitted,
                                      const Accounting& tables) const;

  Accounting before_;
  std::map<std::uint32_t, Request> submitted_;
};

}  // namespace sjp::test
