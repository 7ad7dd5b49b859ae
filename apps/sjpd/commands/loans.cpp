#include "apps/sjpd/commands/loans.hpp"

#include <nlohmann/json.hpp>

#include "io/slurm/slurm.hpp"
#include "model/lending/loan_edits.hpp"
#include "model/lending/scripts.hpp"
#include "model/slurm/job_size.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"

namespace sjp {

std::optional<Refusal> refusal_of(const RequestContext& context, const Job& job) {
  const LoanReport* const report = context.status.loans.get();
  if (report == nullptr || !is_capped(job) || is_on_loan(job)) return std::nullopt;
  const auto found = report->refusals.find(job.id);
  if (found == report->refusals.end()) return std::nullopt;
  const bool lacks_guard =
      found->second == Refusal::none && context.status.guard == GuardState::absent;
  return lacks_guard ? Refusal::no_guard : found->second;
}

LoanCounts count_loans(const RequestContext& context, const Viewer& viewer) {
  LoanCounts counts;
  for (const Job& job : context.status.snapshot.queue->jobs) {
    if (!viewer.sees(job.detail->request.uid)) continue;
    if (is_on_loan(job)) {
      ++counts.jobs;
      counts.held += size_of(*job.detail, *context.status.snapshot.cluster);
    } else if (const auto refusal = refusal_of(context, job)) {
      counts.refused[*refusal] += job.detail->job_count();
    }
  }
  return counts;
}

Json loans_view(const RequestContext& context, const Viewer& viewer) {
  context.require_data();
  Json loans = Json::array();
  for (const Job& job : context.status.snapshot.queue->jobs) {
    const JobDetail& detail = *job.detail;
    if (!is_on_loan(job) || !viewer.sees(detail.request.uid)) continue;
    const bool runs = job.state == JobState::running;
    Json row = job_view(context, job, viewer);
    row["qos"] = detail.mark.qos->own;
    row["twin"] = detail.mark.qos->twin;
    row["owed"] = detail.mark.is_owed;
    row["until_at"] =
        time_or_null(runs ? detail.start_at + detail.request.time_limit_s.value_or(unlimited) : 0);
    loans.push_back(std::move(row));
  }
  Json refused = Json::array();
  for (const auto& [refusal, jobs] : count_loans(context, viewer).refused)
    refused.push_back(
        {{"reason", info_of(refusal).name}, {"jobs", jobs}, {"because", info_of(refusal).because}});
  const LoanReport* const report = context.status.loans.get();
  return {
      {"lending", context.settings().limits.mode == LimitsMode::flex},
      {"problem", report != nullptr && !report->problem.empty() ? Json(report->problem) : Json()},
      {"loans", std::move(loans)},
      {"refused", std::move(refused)}};
}

Accounting accounting_now(const RequestContext& context) {
  const Accounting& last = *context.status.snapshot.accounting;
  return context.demo_speed > 0 || last.qos.empty() ? last : read_slurm_accounting();
}

Cluster cluster_now(const RequestContext& context) {
  const Cluster& last = *context.status.snapshot.cluster;
  return context.demo_speed > 0 ? last : with_present_allow_qos(last);
}

Json loans_script_view(const RequestContext& context, const std::string& what) {
  if (what != "setup" && what != "remove")
    throw UsageError("loans takes setup or remove, not " + quoted_text(what));
  context.require_data();
  const LimitsSettings& limits = context.settings().limits;
  if (what == "remove" && limits.mode == LimitsMode::flex)
    throw Error("lending is on; run sjpctl set limits.mode=off first");
  const Accounting accounting = accounting_now(context);
  if (what == "setup" && accounting.qos.empty())
    throw Error("lending needs slurmdbd, and this cluster has none");
  const Names lines =
      (what == "setup" ? loans_setup : loans_removal)(cluster_now(context), accounting, limits);
  return {{"script", lines.empty() ? "" : "#!/bin/sh\nset -eu\n" + join(lines, "\n") + "\n"}};
}

}  // namespace sjp
