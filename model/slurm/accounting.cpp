#include "model/slurm/accounting.hpp"

#include <algorithm>
#include <array>

#include "model/util/strings.hpp"

namespace sjp {

std::string to_string(const TresLimit& limit) {
  constexpr std::array whose = {"", "PerUser", "PerAccount", "PerJob"};
  const bool is_on_jobs = limit.tres == "jobs";
  return std::string(limit.scope == TresLimit::Scope::group ? "Grp" : "Max") +
         (is_on_jobs ? "Jobs" : "TRES") + (limit.run_minutes ? "RunMins" : "") +
         whose.at(static_cast<std::size_t>(limit.scope)) + "=" +
         (is_on_jobs ? "" : limit.tres + "=") +
         (limit.tres == "mem" ? memory_text(limit.most) : std::to_string(limit.most));
}

std::string_view to_string(FurtherLimit::Key key) {
  constexpr std::array<std::string_view, 12> names = {"GrpSubmitJobs",
                                                      "MaxSubmitJobsPerAccount",
                                                      "MaxSubmitJobsPerUser",
                                                      "GrpJobsAccrue",
                                                      "MaxJobsAccruePerAccount",
                                                      "MaxJobsAccruePerUser",
                                                      "GrpTRESMins",
                                                      "GrpWall",
                                                      "MaxTRESMinsPerJob",
                                                      "MaxTRESPerNode",
                                                      "MinTRESPerJob",
                                                      "a limit that sjp does not know"};
  return names.at(static_cast<std::size_t>(key));
}

bool Limits::caps_submissions() const {
  return std::ranges::any_of(further, &FurtherLimit::is_on_submissions);
}

bool Limits::caps_accrual() const {
  return std::ranges::any_of(further, &FurtherLimit::is_on_accrual);
}

bool Qos::has_flag(std::string_view flag) const {
  return std::ranges::any_of(flags,
                             [&](const auto& one) { return equal_ignoring_case(one, flag); });
}

std::vector<TresLimit> running_caps(const Limits& limits) {
  using enum TresLimit::Scope;
  std::vector<TresLimit> all = {{group, "jobs", false, limits.group_jobs},
                                {group, "cpu", false, limits.group_cpus},
                                {user, "jobs", false, limits.jobs_per_user}};
  std::erase_if(all, [](const TresLimit& one) { return one.most == no_cap; });
  std::ranges::copy_if(limits.others, std::back_inserter(all),
                       [](const TresLimit& one) { return one.scope != job; });
  return all;
}

std::vector<TresLimit> running_caps(const Qos& qos) {
  using enum TresLimit::Scope;
  std::vector<TresLimit> all = running_caps(qos.limits);
  if (qos.jobs_per_account != no_cap) all.push_back({account, "jobs", false, qos.jobs_per_account});
  const CpuCaps& cpus = qos.cpu_caps;
  if (cpus.per_account != no_cap) all.push_back({account, "cpu", false, cpus.per_account});
  if (cpus.per_user != no_cap) all.push_back({user, "cpu", false, cpus.per_user});
  return all;
}

void set_limit(Qos& qos, const TresLimit& limit) {
  Limits& limits = qos.limits;
  if ((limit.tres == "cpu" || limit.tres == "jobs") && !limit.run_minutes) {
    const std::array cpus = {&limits.group_cpus, &qos.cpu_caps.per_user, &qos.cpu_caps.per_account,
                             &limits.cpus_per_job};
    const std::array jobs = {&limits.group_jobs, &limits.jobs_per_user, &qos.jobs_per_account};
    const auto scope = static_cast<std::size_t>(limit.scope);
    *(limit.tres == "cpu" ? cpus.at(scope) : jobs.at(scope)) =
        static_cast<std::int32_t>(std::min<std::int64_t>(limit.most, no_cap));
    return;
  }
  std::erase_if(limits.others, [&](const TresLimit& old) { return old.is_like(limit); });
  if (limit.most != no_cap) limits.others.push_back(limit);
}

std::vector<const Qos*> qos_in_force(const Qos* own, const Qos* of_partition) {
  std::vector all = {of_partition, own == of_partition ? nullptr : own};
  if (own != nullptr && own->has_flag("OverPartQOS")) std::swap(all[0], all[1]);
  std::erase(all, nullptr);
  return all;
}

std::string_view default_qos(const Association* own, const Association* root) {
  if (own != nullptr && !own->default_qos.empty()) return own->default_qos;
  if (own != nullptr && own->qos.size() == 1) return own->qos.front();
  return root != nullptr && !root->default_qos.empty() ? std::string_view(root->default_qos)
                                                       : "normal";
}

const Qos* Accounting::find_qos(std::string_view name) const {
  for (const Qos& one : qos) {
    if (equal_ignoring_case(one.name, name)) return &one;
  }
  return nullptr;
}

}  // namespace sjp
