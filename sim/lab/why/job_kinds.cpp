#include "sim/lab/why/job_kinds.hpp"

#include "sim/engine/util/hash.hpp"
#include "sim/replay/users.hpp"

namespace sjp::engine {
namespace {

std::uint64_t number_of(const void* pointer) { return std::bit_cast<std::uintptr_t>(pointer); }

}  // namespace

std::size_t JobKinds::KeyHash::operator()(const Key& key) const noexcept {
  return hash_of(key[0], key[1], key[2] + (key[3] << 24U));
}

JobKinds::JobKinds(const Scenario& scenario, const Schedule& schedule, Moment& moment)
    : scenario_(scenario),
      trace_(*scenario.trace),
      schedule_(schedule),
      moment_(moment),
      engine_(scenario.conf, with_users_of(trace_, scenario.accounting), {}),
      billing_(scenario.conf),
      terms_cache_(scenario, engine_, engine_),
      terms_by_job_(trace_.positions()) {
  for (const ScheduledJob& ran : schedule.jobs) add_terms(ran.job, &ran);
  for (const QueuedTime& wait : schedule.unstarted) add_terms(wait.job, nullptr);
}

void JobKinds::add_terms(std::uint32_t position, const ScheduledJob* run) {
  Router& router = terms_cache_.router();
  const TraceJob job = router.with_fitting_limit(trace_.at(position));
  const PlacementKind rule =
      scenario_.placement == PlacementKind::packer ? scenario_.fallback : scenario_.placement;
  JobTerms terms = terms_cache_.answer(job, rule).terms;
  // Only sjp, or a warm start, can have found it a partition.
  if (terms.demand->options.empty() && run != nullptr && !schedule_.record)
    terms = router.admit(job, router.request_of(job), {&run->partition, 1}).terms;
  const Seconds limit_s = run != nullptr ? run->limit_s : limit_of(position);
  const LineKey key = {.demand = terms.demand.get(),
                       .owner = terms.owner,
                       .array = job.throttle > 0 ? job.id.number : 0,
                       .throttle = job.throttle,
                       .limit_s = engine_.accounts().caps_run_time() ? planned_end(0, limit_s) : 0};
  // The jobs that have no partition share one request, whatever their sizes; and a component of a
  // heterogeneous job is like no other.
  const std::uint64_t which = terms.demand->options.empty() || job.het_job != 0
                                  ? (std::uint64_t{1} << 32U) + position
                                  : key.array;
  const auto [found, is_new] = known_terms_.try_emplace(
      {number_of(key.demand), number_of(key.owner), which, static_cast<std::uint64_t>(key.limit_s)},
      static_cast<std::uint32_t>(terms_.size()));
  terms_by_job_[position] = found->second;
  if (!is_new) return;
  const Cluster& cluster = scenario_.conf.cluster;
  Terms& made = terms_.emplace_back(Terms{terms.demand, terms.owner, position});
  for (const auto& option : terms.demand->options) {
    made.caps.push_back(caps_on(engine_.accounts(), key, *option));
    made.lacks_default_memory |=
        !job.all_memory &&
        sjp::lacks_default_memory(cluster, cluster.partitions[option->partition], option->shape);
  }
}

std::uint32_t JobKinds::kind_of(std::uint32_t job, Seconds limit_s, std::optional<Diagnosis> fixed,
                                bool keeps_room) {
  const std::uint32_t terms = terms_by_job_[job];
  if (!fixed && terms_[terms].request->options.empty())
    fixed = {Cause::unexplained, "slurm.conf has no partition in which such a job could run"};
  const Key key = {terms, static_cast<std::uint64_t>(limit_s),
                   fixed ? number_of(fixed->behind.data()) : 0, keeps_room};
  const auto [found, is_new] = known_kinds_.try_emplace(key, static_cast<std::uint32_t>(size()));
  if (is_new) kinds_.push_back({terms, planned_end(0, limit_s), fixed, keeps_room});
  return found->second;
}

Seconds JobKinds::limit_of(std::uint32_t job) {
  const TraceJob own = terms_cache_.router().with_fitting_limit(trace_.at(job));
  return own.limit_s > 0 ? own.limit_s : terms_cache_.answer(own, PlacementKind::recorded).limit_s;
}

std::vector<PartitionIndex> JobKinds::partitions_of(std::uint32_t job) {
  std::vector<PartitionIndex> partitions;
  for (const auto& option : terms_[terms_by_job_[job]].request->options)
    partitions.push_back(option->partition);
  if (partitions.empty()) partitions = terms_cache_.router().recorded(trace_.at(job));
  if (partitions.empty()) partitions = {scenario_.conf.cluster.default_partition().value_or(0)};
  return partitions;
}

std::optional<Diagnosis> JobKinds::bar_on(std::uint32_t job) {
  const Terms& terms = terms_[terms_by_job_[job]];
  if (terms.request->options.empty()) {
    const Requirements::In& in = sized(terms).own.front();
    const std::string bar =
        bar_in(scenario_.conf.cluster.partitions[in.partition], in.shape, limit_of(job));
    return Diagnosis{Cause::never_starts,
                     bar.empty() ? to_string(terms.request->denial) : moment_.keep(bar)};
  }
  const Cap* too_low = nullptr;
  for (const std::vector<Cap>& caps : terms.caps) {
    const auto found =
        std::ranges::find_if(caps, [](const Cap& cap) { return cap.asks > cap.most; });
    if (found == caps.end()) return std::nullopt;
    too_low = &*found;
  }
  return Diagnosis{Cause::never_starts, blocker_of(*too_low).behind};
}

void JobKinds::charge(const ScheduledJob& run, Time now, std::int32_t sign) {
  const Terms& terms = terms_[terms_by_job_[run.job]];
  const auto& options = terms.request->options;
  const auto found = std::ranges::find(options, run.partition, &PartitionRequest::partition);
  const auto lane = static_cast<std::size_t>(found == options.end() ? 0 : found - options.begin());
  if (options.empty() || terms.caps[lane].empty()) return;
  const NamedCounts& licenses = options[lane]->shape.licenses;
  Holding allocated = {.nodes = static_cast<std::int32_t>(run.share_count)};
  for (const NodeAllocation& share : schedule_.shares_of(run)) allocated.tres += share.held;
  allocated.billing = billing_.of(run.partition, allocated, licenses);
  for (const Cap& cap : terms.caps[lane]) {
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
  const bool is_licence = cap.reason == Reason::licenses;
  const auto [name, is_new] = cap_names_.try_emplace({cap.use, cap.most});
  if (is_new)
    name->second =
        moment_.keep((is_licence ? "the licence " : "") + engine_.accounts().name_of(cap));
  if (cap.is_spent()) return {Cause::never_starts, name->second};
  return {is_licence ? Cause::licenses : Cause::limit, name->second};
}

const Requirements& JobKinds::sized(const Terms& terms) {
  const auto [found, is_new] =
      sized_.try_emplace({terms.request.get(), terms.request->options.empty() ? terms.example : 0});
  if (is_new) {
    found->second = requirements_of(scenario_.conf.cluster,
                                    terms_cache_.router().request_of(trace_.at(terms.example)),
                                    partitions_of(terms.example));
  }
  return found->second;
}

const Requirements& JobKinds::within_reach(const Kind& kind) {
  const Terms& terms = terms_[kind.terms];
  const Requirements& all = sized(terms);
  if (all.others.empty()) return all;
  const std::vector<Partition>& partitions = scenario_.conf.cluster.partitions;
  std::vector<Limits>& reach = reach_[terms.owner];
  for (auto at = static_cast<PartitionIndex>(reach.size()); at < partitions.size(); ++at) {
    Limits& limits = reach.emplace_back(Limits{.max_wall_s = -1});
    if (!engine_.accounts().may_use(*terms.owner, partitions[at])) continue;
    limits = engine_.accounts().job_limits(*terms.owner, at);
    limits.max_wall_s = std::min(limits.max_wall_s, partitions[at].max_time_s);
  }
  auto others = all.others;
  const auto refuses = [&](const auto& in) {
    const Limits& limits = reach[in->partition];
    const auto is_exceeded = [&](const TresLimit& limit) {
      return Meter(scenario_.conf.cluster, limit.tres)
                 .read({in->total, in->node_count}, in->shape.licenses) > limit.most;
    };
    return kind.limit_s > limits.max_wall_s || in->shape.cpus > limits.cpus_per_job ||
           std::ranges::any_of(limits.others, is_exceeded);
  };
  if (std::erase_if(others, refuses) == 0) return all;
  const auto [found, is_new] = narrowed_.try_emplace({&all, others}, all);
  if (is_new) found->second.others = std::move(others);
  return found->second;
}

PendingJobs JobKinds::pending(std::uint32_t kind, double jobs) {
  Kind& own = kinds_[kind];
  if (own.required == nullptr) own.required = &within_reach(own);
  const Terms& terms = terms_[own.terms];
  PendingJobs all = {.required = own.required,
                     .jobs = jobs,
                     .limit_s = own.limit_s,
                     .blocker = own.fixed,
                     .keeps_room = own.keeps_room,
                     .user = terms.owner->user,
                     .association = terms.owner->association};
  if (const Cap* const cap = own.fixed ? nullptr : reached_cap(terms))
    all.blocker = blocker_of(*cap);
  return all;
}

const Cap* JobKinds::reached_cap(const Terms& terms) {
  const Cap* first = nullptr;
  for (const std::vector<Cap>& caps : terms.caps) {
    const auto reached = std::ranges::find_if(caps, &Cap::is_reached);
    if (reached == caps.end()) return nullptr;
    if (first == nullptr) first = &*reached;
  }
  return first;
}

}  // namespace sjp::engine
