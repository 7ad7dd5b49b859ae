#include "model/lending/flex_setup.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// Above any cluster, as a count and in MB, and still a number that sacctmgr takes.
constexpr std::int32_t ample = 2'000'000'000;

/// An association's cap yields only to a QOS that sets the same one.
Qos flex_qos(const Accounting& accounting, const std::string& name) {
  Qos flex{.name = name};
  Limits& lifted = flex.limits;
  for (const Association& association : accounting.associations) {
    const Limits& limits = association.limits;
    if (limits.group_cpus != no_cap) lifted.group_cpus = ample;
    if (limits.group_jobs != no_cap) lifted.group_jobs = ample;
    if (limits.jobs_per_user != no_cap) lifted.jobs_per_user = ample;
    for (TresLimit limit : limits.others) {
      limit.most = ample;
      if (limit.scope == TresLimit::Scope::group && limit.is_on_room() &&
          std::ranges::count(lifted.others, limit) == 0)
        lifted.others.push_back(limit);
    }
  }
  return flex;
}

}  // namespace

Accounting with_flex_qos(Accounting accounting, const std::string& name) {
  if (accounting.find_qos(name) != nullptr) return accounting;
  accounting.qos.push_back(flex_qos(accounting, name));
  for (Association& association : accounting.associations) {
    // An association's only QOS is its default too.
    if (association.default_qos.empty())
      association.default_qos = default_qos(&association, nullptr);
    if (association.qos.empty()) {
      for (const Qos& qos : accounting.qos) association.qos.push_back(qos.name);
    } else {
      association.qos.push_back(name);
    }
  }
  return accounting;
}

Names flex_qos_commands(const Accounting& accounting, const std::string& name) {
  const Limits limits = flex_qos(accounting, name).limits;
  const std::string most = "=" + std::to_string(ample);
  std::string add = "sacctmgr add qos " + name;
  if (limits.jobs_per_user != no_cap) add += " MaxJobsPerUser" + most;
  if (limits.group_jobs != no_cap) add += " GrpJobs" + most;
  Names tres;
  if (limits.group_cpus != no_cap) tres.push_back("cpu" + most);
  for (const TresLimit& limit : limits.others) tres.push_back(limit.tres + most);
  if (!tres.empty()) add += " GrpTRES=" + join(tres);
  Names commands = {add};
  // An association's only QOS is its default too, which it would no longer be beside another.
  for (const Association& one : accounting.associations) {
    if (!one.default_qos.empty() || one.qos.size() != 1 || one.qos[0] == "normal") continue;
    const std::string where =
        one.user.empty() ? "account where name=" + one.account
                         : fmt::format("user where name={} account={}", one.user, one.account);
    commands.push_back(fmt::format("sacctmgr modify {} set DefaultQOS={}", where, one.qos[0]));
  }
  commands.push_back("sacctmgr modify account root set qos+=" + name);
  // Without it, the controller of 24.11 does not let users have a QOS that they inherit.
  commands.emplace_back("scontrol reconfigure");
  return commands;
}

}  // namespace sjp
