#include "model/slurm/accounting.hpp"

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
