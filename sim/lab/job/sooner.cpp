#include "sim/lab/job/sooner.hpp"

#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

constexpr std::size_t most_partitions_tried = 6;
constexpr std::size_t most_changes_told = 3;

struct Variant {
  Request request;
  std::string change;
  std::string flag;
};

/// With a quarter to spare, and rounded up as a person would.
Seconds limit_for(Seconds run_s) {
  const Seconds least_s = run_s + (run_s / 4) + 1;
  const Seconds step_s = least_s > 2 * hour_s      ? hour_s
                         : least_s > 20 * minute_s ? 10 * minute_s
                                                   : minute_s;
  return divided_up(least_s, step_s) * step_s;
}

class Variants {
 public:
  Variants(engine::Engine& engine, const SoonerQuestion& question)
      : engine_(engine),
        cluster_(engine.conf().cluster),
        question_(question),
        request_(question.request),
        job_(question.state.pending[question.job]) {
    for (const std::string& name : request_.partitions) {
      if (const auto known = cluster_.find_partition(name)) own_.push_back(*known);
    }
    if (own_.empty()) return;
    add_shorter_limit();
    add_less_memory();
    if (!request_.constraint.empty())
      add("no constraint", "without --constraint").constraint.clear();
    add_partitions();
  }

  [[nodiscard]] const std::vector<Variant>& all() const { return all_; }

 private:
  Request& add(std::string change, std::string flag) {
    return all_.emplace_back(Variant{request_, std::move(change), std::move(flag)}).request;
  }

  void add_shorter_limit() {
    const Seconds limit_s = job_.arrival.limit_s;
    Seconds allowed_s = 0;
    for (const PartitionIndex at : own_) {
      allowed_s = std::max(
          allowed_s, std::min(cluster_.partitions[at].max_time_s,
                              engine_.accounts().job_limits(*job_.terms.owner, at).max_wall_s));
    }
    Seconds shorter_s = question_.run_s > 0
                            ? limit_for(question_.run_s)
                            : divided_up(std::min(limit_s, 14 * day_s) / 2, minute_s) * minute_s;
    if (allowed_s < limit_s && job_.terms.demand->options.empty()) shorter_s = allowed_s;
    if (shorter_s >= limit_s || shorter_s == 0) return;
    const bool is_known_to_do = question_.has_run;
    add("a time limit of " + duration_text(static_cast<double>(shorter_s)) +
            (is_known_to_do ? "" : ", if that is enough"),
        "--time=" + slurm_duration_text(shorter_s))
        .time_limit_s = shorter_s;
  }

  void add_less_memory() {
    const JobSize size = size_in(cluster_, cluster_.partitions[own_.front()], request_);
    const bool knows_use = question_.used_mb > 0;
    if (!cluster_.counts_memory || (size.all_memory && !knows_use)) return;
    const bool per_cpu = size.memory.per_cpu && !knows_use;
    const std::int64_t cpus_each =
        size.memory.per_cpu && knows_use ? divided_up(size.cpus, size.min_nodes) : 1;
    const std::int64_t asked_mb = size.all_memory ? max_mem_mb : size.memory.mb * cpus_each;
    const std::int64_t least_mb =
        knows_use ? question_.used_mb + (question_.used_mb / 4) : asked_mb / 2;
    const std::int64_t step_mb = least_mb >= 1024 ? 1024 : 64;
    const std::int64_t less_mb = divided_up(least_mb, step_mb) * step_mb;
    if (less_mb >= asked_mb || less_mb == 0) return;
    const std::string amount = memory_text(less_mb);
    add(amount + " of memory" +
            (per_cpu              ? " for each CPU"
             : size.min_nodes > 1 ? " on each node"
                                  : "") +
            (knows_use ? ", a quarter over its MaxRSS" : ", if that is enough"),
        (per_cpu ? "--mem-per-cpu=" : "--mem=") + (less_mb % 1024 == 0
                                                       ? std::to_string(less_mb / 1024) + "G"
                                                       : std::to_string(less_mb) + "M"))
        .memory = Memory{less_mb, per_cpu};
  }

  /// Neither a trace nor the queue shows a user's groups.
  [[nodiscard]] bool suits_it(PartitionIndex at) {
    const Partition& other = cluster_.partitions[at];
    const auto has_gpus = [&](NodeIndex node) { return cluster_.nodes[node].capacity.gpus > 0; };
    return std::ranges::count(own_, at) == 0 && other.state == PartitionState::up && !other.gated &&
           other.allow_groups.empty() &&
           (request_.gpus > 0 || !std::ranges::all_of(other.nodes, has_gpus)) &&
           engine_.request_cache().denial(request_, *job_.terms.owner, at, job_.arrival.limit_s,
                                          engine::Access::checked) == engine::DenyReason::none;
  }

  void add_partitions() {
    std::size_t tried = 0;
    for (PartitionIndex at = 0; at < cluster_.partitions.size() && tried < most_partitions_tried;
         ++at) {
      if (!suits_it(at)) continue;
      ++tried;
      const Partition& other = cluster_.partitions[at];
      const std::string_view use = special_use_of(cluster_, other);
      add("the partition " + other.name + (use.empty() ? "" : ", which is " + std::string(use)),
          "--partition=" + other.name)
          .partitions = {other.name};
    }
  }

  engine::Engine& engine_;
  const Cluster& cluster_;
  const SoonerQuestion& question_;
  const Request& request_;
  const QueuedJob& job_;
  std::vector<PartitionIndex> own_;
  std::vector<Variant> all_;
};

}  // namespace

std::vector<Sooner> what_starts_it_sooner(ForwardRun& runs, const SoonerQuestion& question,
                                          Effort& effort) {
  QueueState state = question.state;
  QueuedJob& job = state.pending[question.job];
  const auto start_at = [&] {
    return runs.run(state, {&question.job, 1}, effort)[question.job].at;
  };
  const Time as_it_is_at = start_at();
  if (as_it_is_at == never && job.could_start() && effort.was_too_little) return {};
  const Time latest_at = std::min(as_it_is_at, question.latest_at);
  if (latest_at - state.now < minute_s) return {};
  std::vector<std::pair<Time, Sooner>> found;
  for (const Variants variants(runs.engine(), question); const Variant& variant : variants.all()) {
    job.terms.demand =
        demand_of(runs.engine(), variant.request, *job.terms.owner, engine::Access::granted);
    job.arrival.limit_s = variant.request.time_limit_s.value_or(unlimited);
    const Time at = start_at();
    if (at == never ||
        (latest_at != never && latest_at - at < std::max(minute_s, (latest_at - state.now) / 10)))
      continue;
    found.emplace_back(at,
                       Sooner{variant.change, variant.flag,
                              latest_at == never ? std::nullopt : std::optional(latest_at - at)});
  }
  std::ranges::stable_sort(found, {}, &std::pair<Time, Sooner>::first);
  std::vector<Sooner> best;
  for (auto& [at, one] : std::span(found).first(std::min(found.size(), most_changes_told)))
    best.push_back(std::move(one));
  return best;
}

}  // namespace sjp
