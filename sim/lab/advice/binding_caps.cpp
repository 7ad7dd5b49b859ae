#include "sim/lab/advice/binding_caps.hpp"

#include <algorithm>

#include "model/slurm/access.hpp"
#include "model/util/strings.hpp"
#include "sim/engine/priority/accounts.hpp"

namespace sjp {
namespace {

bool has_cap_like(const Qos& qos, const TresLimit& limit) {
  return std::ranges::any_of(running_caps(qos),
                             [&](const TresLimit& one) { return one.is_like(limit); });
}

}  // namespace

std::string BindingCap::words() const {
  return engine::cap_words(to_string(limit), limit, qos, association);
}

std::vector<BindingCap> binding_caps(const SiteToday& site) {
  std::vector<std::pair<double, BindingCap>> found;
  const auto weigh = [&](const BindingCap& cap) {
    const auto row = site.why.behind.find(cap.words());
    if (row != site.why.behind.end() && cap.limit.is_on_room() &&
        row->second[Cause::limit] >= 0.01 * site.why.wait_s.total() &&
        std::ranges::none_of(found, [&](auto& old) { return old.second.words() == row->first; }))
      found.emplace_back(row->second[Cause::limit], cap);
  };
  for (const Qos& qos : site.today.accounting.qos) {
    for (const TresLimit& limit : running_caps(qos)) weigh({&qos, nullptr, limit});
  }
  for (const Association& one : site.today.accounting.associations) {
    for (const TresLimit& limit : running_caps(one.limits)) weigh({nullptr, &one, limit});
  }
  std::ranges::stable_sort(found, std::greater{}, [](const auto& one) { return one.first; });
  std::vector<BindingCap> caps;
  caps.reserve(found.size());
  for (const auto& [wait_s, cap] : found) caps.push_back(cap);
  return caps;
}

Names capped_qos(const SiteToday& site) {
  Names names;
  for (const std::string& name : site.suffering(Grouping::qos, {Cause::limit})) {
    const std::string own = name == "not stated" ? "normal" : lower_case(name);
    if (!contains(names, own)) names.push_back(own);
  }
  return names;
}

Edit cap_edit(EditOf of, const std::string& name, const TresLimit& limit) {
  std::string text = to_string(limit);
  if (limit.most == no_cap) text.replace(text.rfind('=') + 1, npos, "-1");
  const std::size_t equals = text.find('=');
  return {of, text.substr(0, equals), text.substr(equals + 1), name};
}

std::optional<RepeatedCap> repeated_cap(const SiteToday& site) {
  const Accounting& accounting = site.today.accounting;
  const std::vector<Partition>& partitions = site.today.conf.cluster.partitions;
  const auto is_of_a_partition = [&](const Qos& qos) {
    return std::ranges::count(partitions, qos.name, &Partition::qos) > 0;
  };
  for (const BindingCap& cap : binding_caps(site)) {
    if (cap.qos == nullptr || !is_of_a_partition(*cap.qos) ||
        cap.limit.scope == TresLimit::Scope::group)
      continue;
    const auto repeated = std::ranges::find_if(accounting.qos, [&](const Qos& qos) {
      return !is_of_a_partition(qos) && std::ranges::count(running_caps(qos), cap.limit) > 0;
    });
    if (repeated == accounting.qos.end()) continue;

    TresLimit lifted = cap.limit;
    lifted.most = no_cap;
    Change change = {cap_edit(EditOf::qos, cap.qos->name, lifted)};
    // No QOS that the cap held is left without one.
    for (const Qos& qos : accounting.qos) {
      const auto is_held_there = [&](const Partition& partition) {
        return partition.qos == cap.qos->name && admits_qos(partition, qos.name);
      };
      if (!is_of_a_partition(qos) && !has_cap_like(qos, cap.limit) &&
          !qos.name.starts_with(site.today.settings.limits.flex_qos_name + "-") &&
          std::ranges::any_of(partitions, is_held_there))
        change += {cap_edit(EditOf::qos, qos.name, cap.limit)};
    }
    return RepeatedCap{cap, repeated->name, std::move(change)};
  }
  return std::nullopt;
}

}  // namespace sjp
