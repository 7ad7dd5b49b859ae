// The jobs that wait, each with all about a loan that turns only on its request and on the site.
// That is worked out once, however many rounds the job waits.
#pragma once

#include <boost/container/small_vector.hpp>

#include "model/lending/ledger.hpp"
#include "model/lending/terms.hpp"

namespace sjp {

struct Applicant {
  /// In one of its partitions.
  struct Option {
    PartitionIndex partition = 0;
    Seconds limit_s = 0;
    Holding expected;
    const JobCaps* caps = nullptr;
    /// Set by `Applicants::examine`, if the job can borrow.
    bool keeps_time_limit = false;
    /// Set by `Applicants::shape_of`.
    std::shared_ptr<const Shape> shape;
  };

  const Job* job = nullptr;
  /// Of its detail, which a long queue leaves in no cache.
  std::uint32_t uid = 0;
  bool is_on_loan = false;
  bool was_changed = false;
  boost::container::small_vector<Option, 1> options;
  boost::container::small_vector<PartitionIndex, 4> partitions;

  // The rest is set by `Applicants::examine`.
  const LoanTerms::Borrowing* borrowing = nullptr;
  /// What bars a loan in any partition, and at any time.
  Refusal refusal = Refusal::none;
  const JobCaps* twin_caps = nullptr;
  /// Its owner's.
  double shares = 1;
};

class Applicants {
 public:
  Applicants(const Site& site, const LoanTerms& terms, Ledger& ledger)
      : site_(site), terms_(terms), ledger_(ledger) {}

  /// In order of id. Good until the next call.
  const std::vector<std::unique_ptr<Applicant>>& in(const std::shared_ptr<const Queue>& queue);

  /// For a job that may be lent to.
  void examine(Applicant& applicant);
  /// Jobs that ask alike get the same one.
  const Shape& shape_of(const Applicant& applicant, Applicant::Option& option);

 private:
  /// All of a request that a shape turns on, after the partition.
  using ShapeKey = std::tuple<PartitionIndex, SizeKey, std::string, NamedCounts>;

  [[nodiscard]] std::unique_ptr<Applicant> applicant_of(const Job& job);
  [[nodiscard]] Refusal refusal_of(const JobDetail& detail, const Submitter& submitter) const;

  const Site& site_;
  const LoanTerms& terms_;
  Ledger& ledger_;
  std::shared_ptr<const Queue> last_;
  std::vector<std::unique_ptr<Applicant>> all_;
  std::map<ShapeKey, std::shared_ptr<const Shape>> shapes_;
};

}  // namespace sjp
