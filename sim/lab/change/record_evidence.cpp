#include "sim/lab/change/record_evidence.hpp"

#include <set>

#include "model/slurm/hostlist.hpp"
#include "sim/replay/terms_cache.hpp"

namespace sjp {
namespace {

/// Slurm counts usage only each `PriorityCalcPeriod`, and we know a job's size only nearly.
constexpr double budget_tolerance = 1.05;

class BudgetAudit {
 public:
  explicit BudgetAudit(const Scenario& site)
      : site_(site), engine_(site.conf, site.accounting, {}), terms_(site, engine_, engine_) {}

  Names run(Accounting& accounting) {
    engine::Accounts& accounts = engine_.accounts();
    if (!accounts.has_budgets()) return {};
    std::vector<std::tuple<Time, std::int32_t, const TraceJob*>> steps;
    for (const TraceJob& job : site_.trace->jobs) {
      if (job.recorded_start_at == never || job.run_s == 0) continue;
      steps.emplace_back(job.recorded_start_at, 1, &job);
      steps.emplace_back(job.recorded_start_at + job.run_s, -1, &job);
    }
    std::ranges::sort(steps);
    for (const auto& [at, sign, job] : steps) {
      accounts.move_to(at);
      charge(*job, sign);
    }
    Names names;
    for (const auto& [use, cap] : overrun_) {
      names.push_back(accounts.name_of(cap));
      accounts.lift_budget(cap);
    }
    std::ranges::sort(names);
    if (!names.empty()) accounting = accounts.accounting();
    return names;
  }

 private:
  void charge(const TraceJob& job, std::int32_t sign) {
    const engine::JobTerms terms =
        terms_.answer(terms_.router().with_fitting_limit(job), PlacementKind::recorded).terms;
    if (terms.demand->options.empty()) return;
    const engine::PartitionRequest& option = *terms.demand->options.front();
    const auto [known, is_new] = caps_.try_emplace({terms.owner, option.partition});
    if (is_new) known->second = engine_.accounts().caps(*terms.owner, option.partition);
    for (engine::Cap cap : known->second) {
      if (!cap.is_budget()) continue;
      const std::int64_t amount = cap.meter.read(option.expected, option.shape.licenses);
      cap.ask_for(amount, job.run_s);
      const double needed = cap.use->timed->spent + static_cast<double>(cap.asks);
      if (sign > 0 && needed > budget_tolerance * static_cast<double>(cap.most))
        overrun_.try_emplace(cap.use, cap);
      cap.charge(amount, 0, sign);
    }
  }

  const Scenario& site_;
  engine::Engine engine_;
  engine::TermsCache terms_;
  std::map<std::pair<const engine::Owner*, PartitionIndex>, std::vector<engine::Cap>> caps_;
  std::map<const engine::Use*, engine::Cap> overrun_;
};

Time made_at(const Reservation& reservation, const Trace& trace, const Cluster& cluster) {
  std::set<std::string_view> nodes;
  for (const auto& [node, cpus] : reservation.parts) {
    if (cpus >= cluster.nodes[node].capacity.cpus) nodes.insert(cluster.nodes[node].name);
  }
  const auto is_reserved = [&](const std::string& name) { return nodes.contains(name); };
  std::vector<bool> is_elsewhere(trace.labels.size());
  Time at = -never;
  for (auto job = trace.jobs.rbegin(); job != trace.jobs.rend() && !nodes.empty(); ++job) {
    const Time start_at = job->recorded_start_at;
    if (start_at < at || start_at >= reservation.start_at || job->reservation != 0 ||
        job->limit_s <= reservation.start_at - start_at || is_elsewhere[job->node_list])
      continue;
    if (nodes.size() == cluster.nodes.size() ||
        std::ranges::any_of(try_expand_hostlist(trace.text(job->node_list)).value_or(Names()),
                            is_reserved)) {
      at = start_at + 1;
    } else {
      is_elsewhere[job->node_list] = true;
    }
  }
  return at;
}

}  // namespace

Names lift_overrun_budgets(const Scenario& site, Accounting& accounting) {
  return BudgetAudit(site).run(accounting);
}

void date_reservations(const Trace& trace, Scenario& scenario) {
  std::map<std::string, const Reservation*> firsts;
  for (const Reservation& one : scenario.reservations) {
    const Reservation*& first = firsts[one.name];
    if (first == nullptr || one.start_at < first->start_at) first = &one;
  }
  for (const auto& [name, first] : firsts)
    scenario.reservations_made_at[name] = made_at(*first, trace, scenario.conf.cluster);
}

}  // namespace sjp
