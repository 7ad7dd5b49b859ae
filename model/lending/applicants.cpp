#include "model/lending/applicants.hpp"

#include "model/lending/loan_room.hpp"
#include "model/room/queue_summary.hpp"

namespace sjp {

const std::vector<std::unique_ptr<Applicant>>& Applicants::in(
    const std::shared_ptr<const Queue>& queue) {
  constexpr std::size_t most_shapes = 4096;
  if (shapes_.size() > most_shapes) shapes_.clear();
  std::vector<std::unique_ptr<Applicant>> next;
  next.reserve(all_.size() + 1);
  auto old = all_.begin();
  for (const Job& job : queue->jobs.waiting()) {
    while (old != all_.end() && (*old)->job->id < job.id) ++old;
    const bool is_known =
        old != all_.end() && (*old)->job->id == job.id && (*old)->job->detail == job.detail;
    next.push_back(is_known ? std::move(*old++) : applicant_of(job));
    next.back()->job = &job;
  }
  all_ = std::move(next);
  last_ = queue;
  return all_;
}

std::unique_ptr<Applicant> Applicants::applicant_of(const Job& job) {
  const Request& request = job.detail->request;
  const Mark& mark = job.detail->mark;
  auto applicant = std::make_unique<Applicant>();
  applicant->uid = request.uid;
  applicant->is_on_loan = is_on_loan(job);
  applicant->was_changed = mark.changed_at || mark.qos || !mark.pin.empty();
  const std::string& qos = applicant->is_on_loan ? mark.qos->own : request.qos;
  for (const std::string& name : request.partitions) {
    const auto index = site_.cluster.find_partition(name);
    if (!index) continue;
    applicant->partitions.push_back(*index);
    applicant->options.push_back(
        {.partition = *index,
         .limit_s = time_limit_in(site_.cluster.partitions[*index], request),
         .expected = expected_in(site_, *index, request),
         .caps = &ledger_.caps_of(request, qos, *index)});
  }
  return applicant;
}

void Applicants::examine(Applicant& applicant) {
  if (applicant.borrowing != nullptr) return;
  const JobDetail& detail = *applicant.job->detail;
  const Submitter submitter = submitter_of(site_, detail.request);
  if (submitter.association != nullptr)
    applicant.shares = std::max(submitter.association->shares, 1U);
  const LoanTerms::Borrowing& borrowing = terms_.of(detail.request.qos);
  applicant.borrowing = &borrowing;
  applicant.refusal = borrowing.twin == nullptr ? borrowing.refusal : refusal_of(detail, submitter);
  if (applicant.refusal != Refusal::none) return;
  applicant.twin_caps = &ledger_.caps_under(*borrowing.twin, detail.request);
  for (Applicant::Option& option : applicant.options)
    option.keeps_time_limit = terms_.keeps_time_limit(borrowing, option.partition, option.limit_s);
}

Refusal Applicants::refusal_of(const JobDetail& detail, const Submitter& submitter) const {
  const Request& request = detail.request;
  const bool recalls = site_.settings.limits.recall;
  if (!is_plain(request, site_.cluster)) return Refusal::kind;
  if (detail.mark.left == Mark::Left::undo) return Refusal::undone;
  if (recalls && !request.requeues) return Refusal::not_requeued;
  // Slurm tries a job that can preempt first, and then skips the rest of a refused array.
  if (recalls && request.array && site_.cluster.version < SlurmVersion{24, 11})
    return Refusal::array_task;
  if (const Refusal refusal = terms_.refusal_of(submitter); refusal != Refusal::none)
    return refusal;
  return moving_loses_age(site_, submitter, request.partitions) ? Refusal::accrual : Refusal::none;
}

const Shape& Applicants::shape_of(const Applicant& applicant, Applicant::Option& option) {
  if (option.shape) return *option.shape;
  const Request& request = applicant.job->detail->request;
  auto& kept = shapes_[{option.partition, size_key(request), request.constraint, request.gres}];
  if (!kept) {
    kept = std::make_shared<const Shape>(
        shape_in(site_.cluster, site_.cluster.partitions[option.partition], request));
  }
  option.shape = kept;
  return *kept;
}

}  // namespace sjp
