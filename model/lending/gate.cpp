#include "model/lending/gate.hpp"

#include <fmt/core.h>

#include "model/lending/twins.hpp"
#include "model/room/submitter.hpp"

namespace sjp {
namespace {

/// A user at the cap sends a job as soon as one ends, which the table shows only seconds later.
constexpr double near_share = 0.75;

bool counts_under(const FurtherLimit& limit, const Submitted& jobs, const Submitted& owner) {
  return equal_ignoring_case(jobs.qos, owner.qos) &&
         (limit.key == FurtherLimit::Key::submit_jobs_per_user      ? jobs.uid == owner.uid
          : limit.key == FurtherLimit::Key::submit_jobs_per_account ? jobs.account == owner.account
                                                                    : true);
}

Submitted total_under(const FurtherLimit& limit, const Load& load, Submitted owner) {
  for (const Submitted& some : load.submitted) {
    if (!counts_under(limit, some, owner)) continue;
    owner.jobs += some.jobs;
    owner.on_loan += some.on_loan;
  }
  return owner;
}

/// The partition's QOS goes on counting a job on loan, and its cap overrides that of the job's own.
bool is_in_force(const Site& site, const Request& request, const Qos& own,
                 const FurtherLimit& limit) {
  if (!limit.is_on_submissions() || !site.cluster.enforces_limits) return false;
  const Names& named = request.partitions.empty() ? request.routed_to : request.partitions;
  const auto index =
      named.empty() ? site.cluster.default_partition() : site.cluster.find_partition(named[0]);
  const Qos* const other =
      index ? site.accounting.find_qos(site.cluster.partitions[*index].qos) : nullptr;
  if (other == &own) return false;
  const Qos* const first = qos_in_force(&own, other).front();
  return first == &own ||
         std::ranges::count(first->limits.further, limit.key, &FurtherLimit::key) == 0;
}

}  // namespace

std::string why_closed(const Site& site, std::string_view qos) {
  const LimitsSettings& limits = site.settings.limits;
  const Twins twins(site.cluster, site.accounting, limits);
  for (const std::string& name : split(qos)) {
    if (limits.mode == LimitsMode::flex && twins.is_for_loans(trim(name)))
      return "the QOS " + printable(name) + " is only lent, and cannot be asked for";
  }
  return {};
}

bool is_near_submit_cap(const Table& table, const Request& request, const Qos& own) {
  return std::ranges::any_of(own.limits.further, [&](const FurtherLimit& limit) {
    return is_in_force(*table.site, request, own, limit) &&
           total_under(limit, *table.load, {own.name, request.account, request.uid}).jobs >
               near_share * static_cast<double>(limit.amount);
  });
}

std::string SubmitGate::why_too_many(const Table& table, const Request& request, std::int32_t jobs,
                                     Time now) {
  const Site& site = *table.site;
  const bool is_stale =
      std::abs(now - table.queue_read_at) > site.settings.cadence.policy_max_age_s;
  std::erase_if(admitted_,
                [&](const auto& one) { return is_stale || one.first < table.queue_read_at; });
  if (table.load->submitted.empty() || is_stale) return {};
  const Submitter submitter = submitter_of(site, request);
  const Qos* const own = site.accounting.find_qos(submitter.qos);
  if (own == nullptr) return {};

  Submitted owner{own->name, std::string(submitter.account), request.uid};
  bool has_loans = false;
  for (const FurtherLimit& limit : own->limits.further) {
    if (!is_in_force(site, request, *own, limit)) continue;
    Submitted total = total_under(limit, *table.load, owner);
    if (total.on_loan == 0) continue;
    has_loans = true;
    for (const auto& [at, some] : admitted_)
      total.jobs += counts_under(limit, some, owner) ? some.jobs : 0;
    if (std::int64_t{total.jobs} + jobs > limit.amount) {
      return fmt::format("the QOS {} has {}={}, and {} jobs count against it, {} of them on loan",
                         own->name, to_string(limit.key), limit.amount, total.jobs, total.on_loan);
    }
  }
  owner.jobs = jobs;
  if (has_loans) admitted_.emplace_back(now, std::move(owner));
  return {};
}

}  // namespace sjp
