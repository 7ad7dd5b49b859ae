// Why a capped job gets no loan. Every output that tells of it uses these names.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace sjp {

enum class Refusal : std::uint8_t {
  none,
  not_enforcing,
  no_guard,
  not_listed,
  not_set_up,
  budget,
  group_limit,
  other_term,
  accrual,
  submit_cap,
  shared_cap,
  association,
  partition,
  allow_qos,
  partition_qos,
  kind,
  undone,
  not_requeued,
  array_task,
  above_limit,
  too_long,
  loans_cap,
  changed,
  returned,
  colleague_waits,
  long_loans,
  kept_back,
  no_room,
};

struct RefusalInfo {
  Refusal refusal;
  std::string_view name;
  /// It follows "it gets no loan because".
  std::string_view because;
};

inline constexpr auto all_refusals = std::to_array<RefusalInfo>({
    {Refusal::none, "none", "it is about to get one"},
    {Refusal::not_enforcing, "not_enforcing", "sjp is paused, disabled or not in enforce mode"},
    {Refusal::no_guard, "no_guard", "the guard, sjp.modify, does not run in slurmctld"},
    {Refusal::not_listed, "not_listed", "limits.lend_from or policy.only_accounts leaves it out"},
    {Refusal::not_set_up, "not_set_up", "the twin of its QOS is missing, wrong or open to users"},
    {Refusal::budget, "budget", "its QOS has a budget, which a loan would not be charged to"},
    {Refusal::group_limit, "group_limit",
     "its QOS limits all its jobs together, and a loan would not count"},
    {Refusal::other_term, "other_term", "its QOS has a term that a loan could not keep"},
    {Refusal::accrual, "accrual", "under a limit on accruing jobs, a loan would cost it its age"},
    {Refusal::submit_cap, "submit_cap", "its owner is near the QOS's cap on submitted jobs"},
    {Refusal::shared_cap, "shared_cap", "a loan would use up a cap that other users share"},
    {Refusal::association, "association",
     "its association is tied to a partition, or is not known"},
    {Refusal::partition, "partition", "its partition is not up, or sjp does not manage it"},
    {Refusal::allow_qos, "allow_qos", "its partition does not allow the twin of its QOS"},
    {Refusal::partition_qos, "partition_qos",
     "a loan would override a term of its partition's QOS"},
    {Refusal::kind, "kind", "it asks for something that sjp cannot size or find room for"},
    {Refusal::undone, "undone", "sjpctl undo took it out of sjp's hands"},
    {Refusal::not_requeued, "not_requeued", "a recall would kill it, and not requeue it"},
    {Refusal::array_task, "array_task",
     "under recall, Slurm before 24.11 does not start a lent task of an array"},
    {Refusal::above_limit, "above_limit", "it alone is above one of its limits"},
    {Refusal::too_long, "too_long", "its time limit is above limits.max_loan_hours"},
    {Refusal::loans_cap, "loans_cap", "the twin of its QOS has a cap of its own, which is reached"},
    {Refusal::changed, "changed", "sjp has just changed it, and Slurm has not looked at it since"},
    {Refusal::returned, "returned", "it had one lately, and did not start"},
    {Refusal::colleague_waits, "colleague_waits",
     "another job waits on a cap that loans have filled"},
    {Refusal::long_loans, "long_loans", "loans of a day or more hold their share of the partition"},
    {Refusal::kept_back, "kept_back", "the idle room is kept for jobs under their caps"},
    {Refusal::no_room, "no_room", "there is no room for it now"},
});

[[nodiscard]] constexpr const RefusalInfo& info_of(Refusal refusal) {
  return all_refusals.at(static_cast<std::size_t>(refusal));
}

}  // namespace sjp
