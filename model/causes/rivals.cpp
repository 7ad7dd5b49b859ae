#include "model/causes/rivals.hpp"

#include <fmt/core.h>

#include "model/causes/shortage.hpp"

namespace sjp {
namespace {

/// A cap on the jobs that one cycle of backfill looks at.
struct Depth {
  std::string_view name;
  std::int32_t SchedulerPolicy::* most;
  std::uint64_t (*group_of)(const PendingJobs&);
};

constexpr std::array<Depth, 5> depths = {{
    {"bf_max_job_assoc", &SchedulerPolicy::bf_max_job_assoc,
     [](const PendingJobs& it) -> std::uint64_t { return it.association; }},
    {"bf_max_job_user", &SchedulerPolicy::bf_max_job_user,
     [](const PendingJobs& it) -> std::uint64_t { return it.user; }},
    {"bf_max_job_user_part", &SchedulerPolicy::bf_max_job_user_part,
     [](const PendingJobs& it) {
       return (std::uint64_t{it.required->own.front().partition} << 32U) | it.user;
     }},
    {"bf_max_job_part", &SchedulerPolicy::bf_max_job_part,
     [](const PendingJobs& it) -> std::uint64_t { return it.required->own.front().partition; }},
    {"bf_max_job_test", &SchedulerPolicy::bf_max_job_test,
     [](const PendingJobs&) -> std::uint64_t { return 0; }},
}};

std::uint64_t turn_key(std::size_t depth, const PendingJobs& pending) {
  return (depths.at(depth).group_of(pending) * depths.size()) + depth;
}

/// When the node has room for a part of the job, if its tenants run to their limits.
Time ready_at(const Moment& moment, const Shape& shape, NodeIndex node) {
  const NodeSize& size = moment.sizes[node];
  const std::vector<Tenant>& tenants = moment.tenants[node];
  if (tenants.empty()) return moment.now;
  if (shape.exclusive || shape.least_cpus == size.capacity.cpus) return tenants.back().until;
  Tres free = moment.free[node];
  Time at = moment.now;
  for (const Tenant& tenant : tenants) {
    if (shape.usable_cpus(size, free) > 0) break;
    free += *tenant.held;
    at = tenant.until;
  }
  return at;
}

/// No plan could start the job sooner.
Time earliest_start_at(const Moment& moment, const Requirements& required) {
  Time earliest = never;
  std::vector<Time> ready;
  for (const Requirements::In& in : required.own) {
    if (in.node_count <= 1) return moment.now;
    ready.clear();
    in.shape.nodes.for_each([&](NodeIndex node) {
      if (!moment.out.contains(node)) ready.push_back(ready_at(moment, in.shape, node));
    });
    if (std::ssize(ready) < in.node_count) continue;
    const auto last = ready.begin() + in.node_count - 1;
    std::ranges::nth_element(ready, last);
    earliest = std::min(earliest, *last);
  }
  return earliest;
}

}  // namespace

void Rivals::add(const PendingJobs& pending) {
  if (!pending.keeps_room) return;
  const auto [position, is_new] = positions_.try_emplace(pending.required, all_.size());
  if (is_new) all_.push_back({pending.required, 0, pending.first_job, pending.front});
  Rival& rival = all_[position->second];
  rival.jobs += pending.jobs;
  if (pending.front < rival.front) rival.first_job = pending.first_job;
  rival.front = std::min(rival.front, pending.front);
  is_in_order_ = false;
  for (std::size_t depth = 0; depth < depths.size(); ++depth)
    turns_[turn_key(depth, pending)] += pending.jobs;
}

bool Rivals::book(const Moment& moment, Rival& rival, Time before, NodeSet& usable) {
  if (!rival.earliest_at) rival.earliest_at = earliest_start_at(moment, *rival.required);
  if (*rival.earliest_at >= before) return false;
  bool has_booked = false;
  for (const Requirements::In& in : rival.required->own) {
    // A job that may spread can take a node for each of its tasks.
    double left = rival.jobs * std::min(in.shape.max_nodes, in.shape.cpus);
    in.shape.nodes.any_also_in(usable, [&](NodeIndex node) {
      if (ready_at(moment, in.shape, node) >= before) return false;
      usable.erase(node);
      has_booked = true;
      return --left <= 0;
    });
  }
  return has_booked;
}

std::string_view Rivals::reached_depth(const Moment& moment, const PendingJobs& pending) const {
  for (std::size_t depth = 0; depth < depths.size(); ++depth) {
    const std::int32_t most = moment.policy->*depths.at(depth).most;
    const auto taken = turns_.find(turn_key(depth, pending));
    if (most > 0 && taken != turns_.end() && taken->second >= most) {
      return moment.keep(
          fmt::format("{}={}, so backfill does not come to it", depths.at(depth).name, most));
    }
  }
  return {};
}

Diagnosis Rivals::diagnosis_of(const Moment& moment, const PendingJobs& pending, NodeSet usable) {
  if (pending.are_new) return {Cause::latency};
  if (!std::exchange(is_in_order_, true)) {
    std::ranges::stable_sort(all_, {}, &Rival::front);
    for (std::size_t at = 0; at < all_.size(); ++at) positions_[all_[at].required] = at;
  }
  const Requirements& required = *pending.required;
  const SchedulerPolicy* const policy = moment.policy;
  usable &= required.nodes;
  usable.for_each([&](NodeIndex node) {
    const auto has_room = [&](const Requirements::In& in) {
      return in.shape.usable_cpus(moment.sizes[node], moment.free[node]) > 0;
    };
    if (std::ranges::none_of(required.own, has_room)) usable.erase(node);
  });
  const Rival* first = nullptr;
  const Rival* first_to_book = nullptr;
  for (Rival& rival : all_) {
    if (rival.front > pending.back) break;
    if (!rival.required->nodes.any_also_in(required.nodes, [](NodeIndex) { return true; }))
      continue;
    if (first == nullptr) first = &rival;
    if (policy == nullptr) break;
    if (!policy->backfill) return {Cause::reserved, "strict order, since there is no backfill"};
    const Time before =
        moment.now + std::min(pending.limit_s, policy->bf_window_s) + policy->bf_resolution_s;
    if (!book(moment, rival, before, usable)) continue;
    if (first_to_book == nullptr) first_to_book = &rival;
    if (!fits_now(moment, required, usable)) return {Cause::reserved, {}, first_to_book->first_job};
  }
  // Only behind a job without room does the main scheduler leave it to backfill.
  if (policy != nullptr && (first != nullptr || policy->sched_interval_s == 0)) {
    if (const std::string_view depth = reached_depth(moment, pending); !depth.empty())
      return {Cause::latency, depth};
  }
  if (moment.is_record) return {Cause::unexplained};
  return first != nullptr ? Diagnosis{Cause::reserved, {}, first->first_job} : Diagnosis{};
}

}  // namespace sjp
