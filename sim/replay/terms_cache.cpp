#include "sim/replay/terms_cache.hpp"

#include "sim/engine/util/hash.hpp"
#include "sim/replay/users.hpp"

namespace sjp::engine {
namespace {

/// Bounds the memory of a trace in which few jobs are alike.
constexpr std::size_t most_kinds_kept = 1 << 16;

}  // namespace

std::size_t TermsCache::KindHash::operator()(const Kind& kind) const noexcept {
  return hash_of(kind.asked.cpus + (kind.asked.mem_mb << 16U),
                 kind.nodes + (kind.limit_class << 16U),
                 kind.labels[0] + (std::uint64_t{kind.labels[2]} << 32U));
}

TermsCache::TermsCache(const Scenario& scenario, Engine& real, Engine& running)
    : scenario_(scenario),
      real_(real),
      running_(running),
      router_(scenario, real),
      owners_(scenario.trace->labels.size()) {
  if (&real != &running) pool_.emplace(real.machine());
  for (const Partition& partition : scenario.conf.cluster.partitions) {
    time_caps_s_.push_back(partition.max_time_s);
  }
  for (const Qos& qos : scenario.accounting.qos) time_caps_s_.push_back(qos.limits.max_wall_s);
  for (const Association& association : scenario.accounting.associations) {
    time_caps_s_.push_back(association.limits.max_wall_s);
  }
  std::ranges::sort(time_caps_s_);
  time_caps_s_.erase(std::ranges::unique(time_caps_s_).begin(), time_caps_s_.end());
}

const TermsCache::Answer& TermsCache::answer(const TraceJob& job, PlacementKind rule) {
  if (known_.size() >= most_kinds_kept) known_.clear();
  const KnownOwner& known = owner_of(job);
  const auto [found, is_new] = known_.try_emplace(kind_of(job, known.owners_class, rule));
  if (is_new) found->second = work_out(job, rule);
  found->second.terms.owner = known.owner;
  return found->second;
}

const TermsCache::KnownOwner& TermsCache::owner_of(const TraceJob& job) {
  std::vector<KnownOwner>& own = owners_[job.user];
  for (const KnownOwner& known : own) {
    if (known.account == job.account && known.qos == job.qos) return known;
  }
  const Accounts& accounts = real_.accounts();
  const Owner& owner = router_.owner_of(job);
  std::vector<bool> admitted;
  admitted.reserve(scenario_.conf.cluster.partitions.size());
  for (const Partition& partition : scenario_.conf.cluster.partitions)
    admitted.push_back(accounts.may_use(owner, partition));
  const Label owners_class =
      classes_
          .try_emplace({owner.qos, std::move(admitted),
                        accounts.has_own_job_limits(owner) ? &owner : nullptr},
                       static_cast<Label>(classes_.size()))
          .first->second;
  const Trace& trace = *scenario_.trace;
  const Owner& running = running_.accounts().owner(user_name(trace, job), trace.text(job.account),
                                                   trace.text(job.qos));
  return own.emplace_back(KnownOwner{job.account, job.qos, &running, owners_class});
}

TermsCache::Kind TermsCache::kind_of(const TraceJob& job) {
  return {.asked = job.asked,
          .nodes = job.nodes,
          .labels = {job.user, job.account, job.partition, job.qos, job.constraint, job.reservation,
                     job.other_tres},
          .exclusive = job.exclusive,
          .all_memory = job.all_memory,
          .may_have_more_nodes = job.may_have_more_nodes,
          .has_start = job.recorded_start_at != never};
}

TermsCache::Kind TermsCache::kind_of(const TraceJob& job, Label owners_class,
                                     PlacementKind rule) const {
  Kind kind = kind_of(job);
  // In the place of the user and the account.
  kind.labels[0] = kind.labels[1] = owners_class;
  kind.rule = rule;
  kind.limit_class = job.limit_s;
  if (job.limit_s > 0 && !scenario_.conf.priority.small_relative_to_time) {
    kind.limit_class =
        1 + (std::ranges::lower_bound(time_caps_s_, job.limit_s) - time_caps_s_.begin());
  }
  return kind;
}

TermsCache::Answer TermsCache::work_out(const TraceJob& job, PlacementKind rule) {
  const Request request = router_.request_of(job);
  const std::vector<PartitionIndex> partitions = router_.partitions(rule, job, request);
  Answer answer = {router_.admit(job, request, partitions).terms,
                   router_.limit_s(request, partitions), router_.tallies()};
  if (pool_) answer.terms.demand = pool_->demand_for(answer.terms.demand);
  return answer;
}

}  // namespace sjp::engine
