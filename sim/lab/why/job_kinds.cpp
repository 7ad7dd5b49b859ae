#include "sim/lab/why/job_kinds.hpp"

#include "sim/replay/users.hpp"

namespace sjp::engine {

Demands::Demands(const Scenario& scenario, const Schedule& schedule)
    : scenario_(scenario),
      schedule_(schedule),
      engine_(scenario.conf, with_users_of(*scenario.trace, scenario.accounting), {}),
      billing_(scenario.conf),
      intake_(scenario, engine_, engine_),
      kind_by_job_(scenario.trace->jobs.size()) {
  const Cluster& cluster = scenario.conf.cluster;
  const PlacementKind rule =
      scenario.placement == PlacementKind::packer ? scenario.fallback : scenario.placement;
  const bool limits_matter = engine_.accounts().caps_run_time() || !scenario.reservations.empty();
  std::map<std::tuple<const SizedRequest*, const Owner*, std::uint32_t, Seconds>, std::uint32_t>
      known;
  for (const ScheduledJob& ran : schedule.jobs) {
    const TraceJob job = intake_.router().with_fitting_limit(scenario.trace->jobs[ran.job]);
    JobTerms terms = intake_.answer(job, rule).terms;
    // Only sjp, or a warm start, can have found it a partition.
    if (terms.demand->options.empty()) {
      terms =
          intake_.router().admit(job, intake_.router().request_of(job), {&ran.partition, 1}).terms;
    }
    const LineKey key = {.demand = terms.demand.get(),
                         .owner = terms.owner,
                         .array = job.throttle > 0 ? job.id.number : 0,
                         .throttle = job.throttle,
                         .limit_s = limits_matter ? planned_end(0, ran.limit_s) : 0};
    const auto [found, is_new] = known.try_emplace({key.demand, key.owner, key.array, key.limit_s},
                                                   static_cast<std::uint32_t>(kinds_.size()));
    kind_by_job_[ran.job] = found->second;
    if (!is_new) continue;
    Kind& kind = kinds_.emplace_back(Kind{terms.demand, ran.job, key.limit_s});
    for (const auto& option : terms.demand->options) {
      kind.caps.push_back(caps_on(engine_.accounts(), key, *option));
      kind.lacks_default_memory |=
          !job.all_memory &&
          lacks_default_memory(cluster, cluster.partitions[option->partition], option->shape);
    }
  }
}

void Demands::charge(const ScheduledJob& run, Time now, std::int32_t sign) {
  const Kind& kind = kinds_[kind_of(run.job)];
  const auto& options = kind.demand->options;
  const auto found = std::ranges::find(options, run.partition, &PartitionRequest::partition);
  const auto lane = static_cast<std::size_t>(found == options.end() ? 0 : found - options.begin());
  if (options.empty() || kind.caps[lane].empty()) return;
  const NamedCounts& licenses = options[lane]->shape.licenses;
  Holding held = {.nodes = static_cast<std::int32_t>(run.share_count)};
  for (const NodeAllocation& share : schedule_.shares_of(run)) held.tres += share.held;
  held.billing = billing_.of(run.partition, held, licenses);
  for (const Cap& cap : kind.caps[lane]) {
    if (cap.counts_distinct_nodes()) {
      cap.charge_nodes(schedule_.shares_of(run), sign);
    } else {
      cap.charge(cap.meter.read(held, licenses), planned_end(run.start_at, run.limit_s) - now,
                 sign);
    }
  }
}

Diagnosis Demands::held_by(const Cap& cap) {
  if (cap.reason == Reason::throttle) return {Cause::throttle};
  const auto [name, is_new] = cap_names_.try_emplace({cap.use, cap.most});
  if (is_new) name->second = engine_.accounts().name_of(cap);
  return {cap.reason == Reason::licenses ? Cause::licenses : Cause::limit, name->second};
}

Waiters Demands::waiters(std::uint32_t kind, double jobs) {
  Kind& own = kinds_[kind];
  if (own.need == nullptr) {
    const auto [need, is_new] = needs_.try_emplace(own.demand.get());
    if (is_new) {
      std::vector<PartitionIndex> partitions;
      for (const auto& option : own.demand->options) partitions.push_back(option->partition);
      if (partitions.empty()) partitions = {0};
      need->second =
          need_of(scenario_.conf.cluster,
                  intake_.router().request_of(scenario_.trace->jobs[own.example]), partitions);
    }
    own.need = &need->second;
  }
  Waiters all = {.need = own.need, .jobs = jobs, .limit_s = own.limit_s};
  const Cap* first = nullptr;
  for (const std::vector<Cap>& caps : own.caps) {
    const auto reached = std::ranges::find_if(caps, &Cap::is_reached);
    if (reached == caps.end()) return all;
    if (first == nullptr) first = &*reached;
  }
  if (first != nullptr) all.held = held_by(*first);
  return all;
}

}  // namespace sjp::engine
