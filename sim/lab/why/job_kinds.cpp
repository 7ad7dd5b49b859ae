#include "sim/lab/why/job_kinds.hpp"

#include "sim/replay/users.hpp"

namespace sjp::engine {

JobKinds::JobKinds(const Scenario& scenario, const Schedule& schedule)
    : scenario_(scenario),
      schedule_(schedule),
      engine_(scenario.conf, with_users_of(*scenario.trace, scenario.accounting), {}),
      billing_(scenario.conf),
      terms_cache_(scenario, engine_, engine_),
      kind_by_job_(scenario.trace->jobs.size()) {
  const Cluster& cluster = scenario.conf.cluster;
  const PlacementKind rule =
      scenario.placement == PlacementKind::packer ? scenario.fallback : scenario.placement;
  const bool limits_matter = engine_.accounts().caps_run_time() || !scenario.reservations.empty();
  std::map<std::tuple<const SizedRequest*, const Owner*, std::uint32_t, Seconds>, std::uint32_t>
      known;
  for (const ScheduledJob& ran : schedule.jobs) {
    const TraceJob job = terms_cache_.router().with_fitting_limit(scenario.trace->jobs[ran.job]);
    JobTerms terms = terms_cache_.answer(job, rule).terms;
    // Only sjp, or a warm start, can have found it a partition.
    if (terms.demand->options.empty()) {
      terms = terms_cache_.router()
                  .admit(job, terms_cache_.router().request_of(job), {&ran.partition, 1})
                  .terms;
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

void JobKinds::charge(const ScheduledJob& run, Time now, std::int32_t sign) {
  const Kind& kind = kinds_[kind_of(run.job)];
  const auto& options = kind.request->options;
  const auto found = std::ranges::find(options, run.partition, &PartitionRequest::partition);
  const auto lane = static_cast<std::size_t>(found == options.end() ? 0 : found - options.begin());
  if (options.empty() || kind.caps[lane].empty()) return;
  const NamedCounts& licenses = options[lane]->shape.licenses;
  Holding allocated = {.nodes = static_cast<std::int32_t>(run.share_count)};
  for (const NodeAllocation& share : schedule_.shares_of(run)) allocated.tres += share.held;
  allocated.billing = billing_.of(run.partition, allocated, licenses);
  for (const Cap& cap : kind.caps[lane]) {
    if (cap.counts_distinct_nodes()) {
      cap.charge_nodes(schedule_.shares_of(run), sign);
    } else {
      cap.charge(cap.meter.read(allocated, licenses), planned_end(run.start_at, run.limit_s) - now,
                 sign);
    }
  }
}

Diagnosis JobKinds::blocker_of(const Cap& cap) {
  if (cap.reason == Reason::throttle) return {Cause::throttle};
  const auto [name, is_new] = cap_names_.try_emplace({cap.use, cap.most});
  if (is_new) name->second = engine_.accounts().name_of(cap);
  return {cap.reason == Reason::licenses ? Cause::licenses : Cause::limit, name->second};
}

PendingJobs JobKinds::pending(std::uint32_t kind, double jobs) {
  Kind& own = kinds_[kind];
  if (own.required == nullptr) {
    const auto [required, is_new] = requirements_.try_emplace(own.request.get());
    if (is_new) {
      std::vector<PartitionIndex> partitions;
      for (const auto& option : own.request->options) partitions.push_back(option->partition);
      if (partitions.empty()) partitions = {0};
      required->second = requirements_of(
          scenario_.conf.cluster,
          terms_cache_.router().request_of(scenario_.trace->jobs[own.example]), partitions);
    }
    own.required = &required->second;
  }
  PendingJobs all = {.required = own.required, .jobs = jobs, .limit_s = own.limit_s};
  const Cap* first = nullptr;
  for (const std::vector<Cap>& caps : own.caps) {
    const auto reached = std::ranges::find_if(caps, &Cap::is_reached);
    if (reached == caps.end()) return all;
    if (first == nullptr) first = &*reached;
  }
  if (first != nullptr) all.blocker = blocker_of(*first);
  return all;
}

}  // namespace sjp::engine
