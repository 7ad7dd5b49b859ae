// Which capped jobs get a loan, and why the others get none.
#pragma once

#include "model/edit/job_change.hpp"
#include "model/lending/applicants.hpp"
#include "model/lending/holders.hpp"
#include "model/lending/loan_report.hpp"
#include "model/lending/run_times.hpp"
#include "model/lending/terms.hpp"

namespace sjp {

/// It learns from each queue that it is shown.
class Lending {
 public:
  struct Question {
    const Snapshot& snapshot;
    const Table& table;
    /// With zero, it only reports.
    std::size_t most_loans = 0;
    /// Null where nobody would read it, which spares the search while there is no room.
    LoanReport* report = nullptr;
  };

  [[nodiscard]] ChangeSet decide(const Question& question);

 private:
  class Round;
  /// All that holds for as long as the site is the same.
  struct OfSite {
    explicit OfSite(std::shared_ptr<const Site> whole)
        : site(std::move(whole)),
          terms(*site),
          ledger(*site),
          layout(site->cluster),
          holders(*site, layout, ledger),
          applicants(*site, terms, ledger) {}

    std::shared_ptr<const Site> site;
    LoanTerms terms;
    Ledger ledger;
    Layout layout;
    Holders holders;
    Applicants applicants;
    /// By partition, into `demands_`.
    std::vector<Demand*> demands;
  };

  std::unique_ptr<OfSite> of_site_;
  RunTimes run_times_;
  /// By partition.
  std::map<std::string, Demand> demands_;
  Time demand_recorded_at_ = 0;
};

}  // namespace sjp
