#include "model/lending/qos_boost.hpp"

#include <algorithm>
#include "model/lending/qos_use.hpp"
#include "model/util/strings.hpp"

namespace sjp {

CpuCaps raised_caps(CpuCaps base, double ceiling) {
  const auto raise = [ceiling](std::int32_t cap) {
    if (cap == no_cap) return cap;
    return static_cast<std::int32_t>(std::clamp<double>(cap * ceiling, cap, no_cap - 1));
  };
  return {.per_user = raise(base.per_user), .per_account = raise(base.per_account)};
}

Names qos_worth_raising(const Snapshot& snapshot, const Table& table, Time now) {
  const Site& site = *table.site;
  Names names;
  std::map<std::string, QosUse> uses;
  for (const Job* job : capped_by_priority(*snapshot.queue, site)) {
    const Request& request = job->detail->request;
    if (job->reason == Reason::running_cap || request.min_nodes > 1 ||
        request.nodelist.size() > 1 || request.gpus > 0 || !request.gres.empty())
      continue;
    const Qos* qos = site.accounting.find_qos(request.qos);
    if (qos == nullptr || contains(names, qos->name)) continue;
    Qos raised = *qos;
    raised.cpu_caps = raised_caps(qos->cpu_caps, site.settings.limits.ceiling);
    if (raised.cpu_caps == qos->cpu_caps) continue;
    QosUse& use = uses.try_emplace(qos->name, snapshot, qos->name).first->second;
    if (!use.fits(raised, request, holding_of(*job->detail, site.cluster))) continue;
    const auto fit = best_fit_now(site, table.load->room, *job, now);
    if (fit && use.fits(raised, request, {.tres = fit->need, .nodes = 1}))
      names.push_back(qos->name);
  }
  return names;
}

Pulse::Action Pulse::step(const LimitsSettings& limits, double idle, bool wanted, Time now) {
  if (now < raised_until_) return idle < limits.lower_below ? interrupt(limits, now) : Action::none;
  const bool counts = wanted && idle >= limits.min_idle_share && now >= rests_until_;
  steps_in_a_row_ = counts ? steps_in_a_row_ + 1 : 0;
  if (!counts || steps_in_a_row_ < limits.hysteresis) return Action::none;
  steps_in_a_row_ = 0;
  raised_until_ = now + limits.pulse_s;
  rests_until_ = raised_until_ + limits.cooldown_s;
  return Action::raise;
}

Pulse::Action Pulse::interrupt(const LimitsSettings& limits, Time now) {
  steps_in_a_row_ = 0;
  if (now >= raised_until_) return Action::none;
  raised_until_ = now;
  rests_until_ = now + limits.cooldown_s;
  return Action::lower;
}

Time Pulse::next_step_at(Time now) const {
  if (steps_in_a_row_ > 0) return now;
  return now < rests_until_ ? rests_until_ : never;
}

}  // namespace sjp
