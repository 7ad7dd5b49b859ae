#include "model/lending/qos_terms.hpp"

#include <algorithm>

#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

std::string unset_value(const std::string& key) {
  static const QosTerms values = {
      {"Priority", "0"}, {"UsageFactor", "1"}, {"PreemptMode", "cluster"}, {"GraceTime", "0"}};
  const auto found = values.find(key);
  return found == values.end() ? "-1" : found->second;
}

void add_limits(QosTerms& terms, const Qos& qos) {
  const Limits& limits = qos.limits;
  std::vector<TresLimit> all = running_caps(qos);
  std::ranges::copy_if(limits.others, std::back_inserter(all),
                       [](const TresLimit& one) { return one.scope == TresLimit::Scope::job; });
  if (limits.cpus_per_job != no_cap)
    all.push_back({TresLimit::Scope::job, "cpu", false, limits.cpus_per_job});
  for (const TresLimit& limit : all) {
    const std::string text = to_string(limit);
    terms[text.substr(0, text.rfind('='))] = std::to_string(limit.most);
  }
  for (const auto& [key, tres, amount] : limits.further)
    terms[std::string(to_string(key)) + (tres.empty() ? "" : "=" + tres)] = std::to_string(amount);
  if (limits.max_wall_s != unlimited) terms["MaxWall"] = slurm_duration_text(limits.max_wall_s);
}

}  // namespace

QosTerms terms_of(const Qos& qos) {
  QosTerms terms = {{"Priority", std::to_string(qos.priority)},
                    {"UsageFactor", shortest(qos.usage_factor)},
                    {"GraceTime", std::to_string(qos.grace_s)}};
  add_limits(terms, qos);
  Names flags = qos.flags;
  std::ranges::sort(flags);
  if (!flags.empty()) terms["Flags"] = join(flags);
  if (!qos.preempt_mode.empty()) terms["PreemptMode"] = lower_case(qos.preempt_mode);
  if (qos.preempt_exempt_s) terms["PreemptExemptTime"] = slurm_duration_text(*qos.preempt_exempt_s);
  if (qos.limit_factor) terms["LimitFactor"] = shortest(*qos.limit_factor);
  if (qos.usage_threshold) terms["UsageThreshold"] = shortest(*qos.usage_threshold);
  if (qos.min_prio_threshold) terms["MinPrioThresh"] = std::to_string(*qos.min_prio_threshold);
  std::erase_if(terms, [](const auto& term) { return term.second == unset_value(term.first); });
  return terms;
}

Names edits_between(const QosTerms& present, const QosTerms& wanted) {
  QosTerms changed;
  std::ranges::set_difference(wanted, present, std::inserter(changed, changed.end()));
  for (const auto& [key, value] : present) {
    if (!wanted.contains(key)) changed[key] = unset_value(key);
  }
  // Of a key that is given twice sacctmgr takes only the last, so its resources go in one list.
  std::map<std::string, Names> lists;
  for (const auto& [key, value] : changed) {
    const std::size_t equals = key.find('=');
    lists[key.substr(0, equals)].push_back(equals == npos ? value
                                                          : key.substr(equals + 1) + "=" + value);
  }
  Names edits;
  for (const auto& [key, values] : lists) edits.push_back(key + "=" + join(values));
  return edits;
}

}  // namespace sjp
