#include "model/lending/twins.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "model/slurm/access.hpp"
#include "model/util/error.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// Above any cluster, as a count and in MB, and still a number that sacctmgr takes.
constexpr std::int32_t ample = 2'000'000'000;

/// A cap of a partition's QOS or of an association yields only to a QOS that sets the same one.
/// Returns whether there was any.
bool override_caps(Qos& twin, std::vector<TresLimit> caps,
                   bool (*is_overridden)(const TresLimit&)) {
  std::erase_if(caps, std::not_fn(is_overridden));
  for (TresLimit& cap : caps) {
    cap.most = ample;
    set_limit(twin, cap);
  }
  return !caps.empty();
}

}  // namespace

bool is_lifted(const TresLimit& limit) {
  return limit.is_on_room() &&
         (limit.scope == TresLimit::Scope::user || limit.scope == TresLimit::Scope::account);
}

std::string Twins::name_for(std::string_view own) const {
  return lower_case(limits_.flex_qos_name + "-" + std::string(own));
}

const Qos* Twins::own_of(std::string_view twin) const {
  const std::string prefix = name_for("");
  if (!equal_ignoring_case(twin.substr(0, prefix.size()), prefix)) return nullptr;
  return accounting_.find_qos(twin.substr(prefix.size()));
}

bool Twins::is_for_loans(std::string_view qos) const {
  return equal_ignoring_case(qos, limits_.flex_qos_name) || own_of(qos) != nullptr;
}

Refusal Twins::refusal_of(const Qos& own) const {
  const auto is_it = [&](const std::string& name) { return equal_ignoring_case(name, own.name); };
  if (is_for_loans(own.name) ||
      (!limits_.lend_from.empty() && std::ranges::none_of(limits_.lend_from, is_it)))
    return Refusal::not_listed;
  // Slurm counts these for each QOS apart, so a job under the twin would escape them.
  const std::vector<FurtherLimit>& further = own.limits.further;
  const std::vector<TresLimit> caps = running_caps(own);
  if (std::ranges::any_of(further, &FurtherLimit::is_budget)) return Refusal::budget;
  if (std::ranges::count(caps, TresLimit::Scope::group, &TresLimit::scope) > 0)
    return Refusal::group_limit;
  if (cluster_.weighs_age && own.limits.caps_accrual()) return Refusal::accrual;
  const bool preempts_by_priority =
      cluster_.preempt_type == "qos" && (cluster_.preempts_by_priority || own.preempts_by_priority);
  if (!std::ranges::all_of(caps, is_lifted) || preempts_by_priority || own.has_flag("Relative") ||
      std::ranges::count(further, FurtherLimit::Key::unknown, &FurtherLimit::key) > 0)
    return Refusal::other_term;
  return Refusal::none;
}

Names Twins::why_some_cannot_borrow() const {
  std::map<Refusal, Names> by_refusal;
  for (const std::string& name : qos_in_use())
    by_refusal[refusal_of(*accounting_.find_qos(name))].push_back(printable(name));
  Names sentences;
  for (const auto& [refusal, names] : by_refusal) {
    if (refusal <= Refusal::not_set_up) continue;
    sentences.push_back(fmt::format("A job of {} gets no loan because {} ({}).",
                                    join(names, " or "), info_of(refusal).because,
                                    info_of(refusal).name));
  }
  return sentences;
}

/// Those that a job can have as its own. A table of associations need not list their QOS.
Names Twins::qos_in_use() const {
  std::set<std::string_view> listed;
  bool is_all_listed = !accounting_.associations.empty();
  for (const Association& association : accounting_.associations) {
    listed.insert(association.qos.begin(), association.qos.end());
    if (association.user.empty() || !association.qos.empty()) continue;
    listed.insert(default_qos(&association, nullptr));
    is_all_listed = false;
  }
  Names names;
  for (const Qos& qos : accounting_.qos) {
    const bool is_a_partitions =
        std::ranges::count(cluster_.partitions, qos.name, &Partition::qos) > 0;
    if (!is_for_loans(qos.name) &&
        (listed.contains(qos.name) || !(is_all_listed || is_a_partitions)))
      names.push_back(qos.name);
  }
  return names;
}

/// A QOS has one `PreemptMode`, so a recall must not change what other preemption does to the job.
bool Twins::can_be_recalled(const Qos& own) const {
  const auto preempts_it = [&](const Qos& other) { return contains(other.preempts, own.name); };
  return limits_.recall &&
         ((own.preempt_mode.empty() ? cluster_.preempt_mode : own.preempt_mode) == "REQUEUE" ||
          std::ranges::none_of(accounting_.qos, preempts_it));
}

std::optional<Qos> Twins::twin_of(const Qos& own) const {
  Qos twin = own;
  twin.name = name_for(own.name);
  // A loan is of idle room.
  twin.preempts.clear();
  if (can_be_recalled(own)) twin.preempt_mode = "REQUEUE";

  bool lifts = false;
  for (TresLimit cap : running_caps(own)) {
    cap.most = no_cap;
    set_limit(twin, cap);
    lifts = true;
  }
  for (const Association& association : accounting_.associations) {
    lifts |= override_caps(twin, running_caps(association.limits),
                           [](const TresLimit& cap) { return cap.is_on_room(); });
  }
  for (const Partition& partition : cluster_.partitions) {
    const Qos* const qos = accounting_.find_qos(partition.qos);
    if (qos == nullptr || !admits_qos(partition, own.name) ||
        !override_caps(twin, running_caps(*qos), is_lifted))
      continue;
    if (!twin.has_flag("OverPartQOS")) twin.flags.emplace_back("OverPartQOS");
    lifts = true;
  }
  // An administrator may bound the loans by caps on the twin itself.
  if (const Qos* const present = accounting_.find_qos(twin.name)) {
    for (const TresLimit& cap : running_caps(*present)) {
      if (cap.is_on_room()) set_limit(twin, cap);
    }
  }
  return lifts ? std::optional(twin) : std::nullopt;
}

std::vector<Qos> Twins::wanted_qos() const {
  const Names in_use = qos_in_use();
  std::vector<Qos> all = accounting_.qos;
  for (const Qos& own : accounting_.qos) {
    if (!contains(in_use, own.name) || refusal_of(own) != Refusal::none) continue;
    const std::optional<Qos> twin = twin_of(own);
    if (!twin) continue;
    const auto present = std::ranges::find(all, twin->name, &Qos::name);
    (present == all.end() ? all.emplace_back() : *present) = *twin;
  }
  for (Qos& qos : all) {
    if (is_for_loans(qos.name)) continue;
    std::erase_if(qos.preempts, [&](const std::string& name) { return own_of(name) != nullptr; });
    for (const Qos& twin : all) {
      const Qos* const own = own_of(twin.name);
      if (own != nullptr && (contains(qos.preempts, own->name) ||
                             (contains(in_use, qos.name) && can_be_recalled(*own))))
        qos.preempts.push_back(twin.name);
    }
  }
  return all;
}

Names Twins::wanted_allow_qos(const Partition& partition, const std::vector<Qos>& wanted) const {
  Names names = partition.allow_qos;
  for (const Qos& twin : wanted) {
    const Qos* const own = own_of(twin.name);
    if (own != nullptr && !names.empty() && admits_qos(partition, own->name) &&
        !admits_qos(partition, twin.name))
      names.push_back(twin.name);
  }
  return names;
}

void set_up_loans(Cluster& cluster, Accounting& accounting, const LimitsSettings& limits) {
  if (limits.recall && cluster.preempt_type != "qos")
    throw Error("limits.recall needs PreemptType=preempt/qos");
  cluster.enforces_qos = true;
  const Twins twins(cluster, accounting, limits);
  std::vector<Qos> wanted = twins.wanted_qos();
  for (Partition& partition : cluster.partitions)
    partition.allow_qos = twins.wanted_allow_qos(partition, wanted);
  for (Association& association : accounting.associations) {
    std::erase_if(association.qos,
                  [&](const std::string& name) { return twins.is_for_loans(name); });
    if (twins.is_for_loans(association.default_qos)) association.default_qos.clear();
  }
  accounting.qos = std::move(wanted);
}

}  // namespace sjp
