// Whether a loan could keep a job's terms, as far as the site's set-up tells.
#pragma once

#include <map>
#include <set>

#include "model/lending/twins.hpp"
#include "model/room/submitter.hpp"

namespace sjp {

class LoanTerms {
 public:
  /// Of one QOS.
  struct Borrowing {
    const Qos* own = nullptr;
    /// Null if there is a refusal.
    const Qos* twin = nullptr;
    Refusal refusal = Refusal::none;
    /// By partition.
    std::vector<Refusal> refusal_in;
  };

  /// It points into the site.
  explicit LoanTerms(const Site& site);

  /// For a QOS that is not known, it has a refusal.
  [[nodiscard]] const Borrowing& of(std::string_view qos) const;
  /// What follows from the job's association, and the accounts above it.
  [[nodiscard]] Refusal refusal_of(const Submitter& submitter) const;
  /// Slurm works a time limit out afresh under the twin, if it came from a `MaxWall`.
  [[nodiscard]] bool keeps_time_limit(const Borrowing& borrowing, PartitionIndex partition,
                                      Seconds limit_s) const;
  /// What an administrator must mend, or empty.
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  [[nodiscard]] std::string fault_of(const Qos& twin, const std::vector<Qos>& wanted) const;
  [[nodiscard]] Refusal refusal_in(const Borrowing& borrowing, PartitionIndex index) const;
  void find_shared_caps();

  const Site& site_;
  Twins twins_;
  std::map<std::string, Borrowing, std::less<>> by_qos_;
  /// Accounts with a cap that loans would fill, and whose other users could not be made whole.
  std::set<const Association*> shared_;
  std::string problem_;
};

}  // namespace sjp
