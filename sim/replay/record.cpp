#include "sim/replay/record.hpp"

#include <numeric>
#include <queue>

#include "model/slurm/hostlist.hpp"
#include "sim/replay/record_nodes.hpp"
#include "sim/replay/terms_cache.hpp"

namespace sjp {
namespace engine {
namespace {

class RecordReader {
 public:
  explicit RecordReader(const Scenario& scenario)
      : trace_(*scenario.trace),
        cluster_(scenario.conf.cluster),
        engine_(scenario.conf, {}, {}),
        terms_cache_(scenario, engine_, engine_),
        nodes_(scenario),
        all_nodes_(cluster_.nodes.size()),
        lists_(trace_.labels.size()),
        alone_on_(cluster_.nodes.size()),
        schedule_{.cluster = std::make_shared<const Cluster>(cluster_)} {
    std::iota(all_nodes_.begin(), all_nodes_.end(), 0);
    fit_.peak_on.resize(cluster_.nodes.size());
  }

  Schedule read() {
    for (const Run& run : runs_in_order()) {
      while (!running_.empty() && running_.top().until <= run.start_at) end_next();
      start(run);
    }
    for (auto job = static_cast<std::uint32_t>(trace_.jobs.size()); job < trace_.positions(); ++job)
      schedule_.unstarted.push_back({job, {trace_.at(job).eligible_at, trace_.at(job).left_at}});
    schedule_.record = std::move(fit_);
    schedule_.warnings = terms_cache_.router().warnings();
    return std::move(schedule_);
  }

 private:
  struct Run {
    Time start_at = 0;
    /// It is the job itself, unless another run followed.
    const TraceJob* row = nullptr;
    std::uint32_t job = 0;
  };
  struct Running {
    Time until = 0;
    std::uint32_t first_share = 0;
    std::uint32_t share_count = 0;
    /// The trace names its one node.
    bool is_exact = false;

    auto operator<=>(const Running&) const = default;
  };

  std::vector<Run> runs_in_order() {
    std::multimap<JobId, const TraceJob*> earlier;
    for (const TraceJob& row : trace_.preempted_runs) earlier.emplace(row.id, &row);
    std::vector<Run> runs;
    runs.reserve(trace_.jobs.size());
    for (std::uint32_t at = 0; at < trace_.jobs.size(); ++at) {
      const TraceJob& job = trace_.jobs[at];
      if (job.recorded_start_at == never) {
        schedule_.unschedulable.push_back({at, "the trace does not say when it started"});
        continue;
      }
      for (auto [one, last] = earlier.equal_range(job.id); one != last; ++one) {
        const TraceJob* const row = one->second;
        if (row->recorded_start_at != never)
          runs.push_back({row->recorded_start_at + row->earlier_run_s, row, at});
      }
      runs.push_back({job.recorded_start_at + job.earlier_run_s, &job, at});
    }
    std::ranges::stable_sort(runs, {}, &Run::start_at);
    schedule_.jobs.reserve(runs.size());
    return runs;
  }

  /// Empty if the trace does not give them, or names one that slurm.conf lacks.
  const std::vector<NodeIndex>& listed_nodes(const TraceJob& job) {
    std::optional<std::vector<NodeIndex>>& known = lists_[job.node_list];
    if (known) return *known;
    std::vector<NodeIndex>& nodes = known.emplace();
    const Names names =
        try_expand_hostlist(trace_.text(job.node_list), std::size_t{1} << 16U).value_or(Names());
    const auto count = static_cast<std::int32_t>(names.size());
    for (const std::string& name : names) {
      if (const auto node = engine_.request_cache().find_node(name)) {
        nodes.push_back(*node);
        continue;
      }
      BasicTres& most = fit_.unknown_nodes[name];
      most = {std::max(most.cpus, job.asked.cpus / count),
              std::max(most.gpus, job.asked.gpus / count),
              std::max(most.mem_mb, job.asked.mem_mb / count)};
    }
    if (nodes.size() < names.size()) nodes.clear();
    std::ranges::sort(nodes);
    nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
    return nodes;
  }

  /// For a job that slurm.conf could not have run.
  PartitionRequest as_it_is(const TraceJob& job) {
    const std::vector<PartitionIndex> own = terms_cache_.router().recorded(job);
    const PartitionIndex partition =
        own.empty() ? cluster_.default_partition().value_or(0) : own[0];
    const JobSize size =
        size_in(cluster_, cluster_.partitions[partition], terms_cache_.router().request_of(job));
    PartitionRequest option = {.partition = partition, .shape = {size, NodeSet(all_nodes_.size())}};
    option.expected.tres = as_counted(cluster_, job.asked.tres());
    return option;
  }

  /// Adds the job's shares, and returns its partition.
  PartitionIndex place(std::span<const std::shared_ptr<const PartitionRequest>> options,
                       std::span<const NodeIndex> listed, Time now) {
    if (!listed.empty()) {
      const auto found = std::ranges::find_if(
          options, [&](const auto& one) { return one->shape.nodes.contains_all(listed); });
      const PartitionRequest& option = found != options.end() ? **found : *options.front();
      nodes_.spread(option.shape, listed, schedule_.shares);
      return option.partition;
    }
    ++fit_.placed;
    for (const auto& option : options) {
      if (nodes_.fit(option->shape, now, schedule_.shares)) return option->partition;
    }
    ++fit_.squeezed;
    const PartitionRequest& first = *options.front();
    const std::vector<NodeIndex>& own = cluster_.partitions[first.partition].nodes;
    nodes_.squeeze(first.expected.tres, own.empty() ? all_nodes_ : own, schedule_.shares);
    return first.partition;
  }

  void start(const Run& run) {
    TraceJob job = terms_cache_.router().with_fitting_limit(*run.row);
    // Its size does not turn on whose it is, and there are far fewer sizes than users.
    job.user = job.account = job.qos = 0;
    const auto& [terms, usual_limit_s, tallies] = terms_cache_.answer(job, PlacementKind::recorded);
    for (std::int64_t* tally : tallies) ++*tally;
    const bool is_last = run.row == &trace_.jobs[run.job];
    ScheduledJob ran = {.job = run.job,
                        .start_at = run.start_at,
                        .end_at = run.start_at + job.run_s + job.overran_s,
                        .limit_s = job.limit_s > 0 ? job.limit_s : usual_limit_s,
                        .first_share = static_cast<std::uint32_t>(schedule_.shares.size()),
                        .earlier_run_s = job.earlier_run_s,
                        .preemptions = job.earlier_run_s > 0 || job.was_preempted,
                        .is_lost = job.was_preempted,
                        .backfilled = job.was_backfilled};
    const std::vector<NodeIndex>& listed = listed_nodes(job);
    if (terms.demand->options.empty()) {
      const auto option = std::make_shared<const PartitionRequest>(as_it_is(job));
      ran.partition = place({&option, 1}, listed, run.start_at);
    } else {
      ran.partition = place(terms.demand->options, listed, run.start_at);
    }
    ran.share_count = static_cast<std::uint32_t>(schedule_.shares.size()) - ran.first_share;
    (is_last ? schedule_.jobs : schedule_.requeued).push_back(ran);
    if (ran.end_at == ran.start_at) return;

    const std::span<const NodeAllocation> shares = schedule_.shares_of(ran);
    nodes_.hold(shares);
    running_.push({ran.end_at, ran.first_share, ran.share_count, listed.size() == 1});
    for (const NodeAllocation& share : shares) in_use_ += share.held;
    fit_.peak = most_of(fit_.peak, in_use_);
    if (listed.size() != 1) return;
    Tres& peak = fit_.peak_on[listed[0]];
    peak = most_of(peak, alone_on_[listed[0]] += shares[0].held);
  }

  void end_next() {
    const Running ended = running_.top();
    running_.pop();
    const auto shares = std::span(schedule_.shares).subspan(ended.first_share, ended.share_count);
    nodes_.release(shares);
    for (const NodeAllocation& share : shares) in_use_ -= share.held;
    if (ended.is_exact) alone_on_[shares[0].node] -= shares[0].held;
  }

  const Trace& trace_;
  const Cluster& cluster_;
  /// Nothing is submitted to it: it only sizes the jobs.
  Engine engine_;
  TermsCache terms_cache_;
  RecordNodes nodes_;
  std::vector<NodeIndex> all_nodes_;
  /// By label.
  std::vector<std::optional<std::vector<NodeIndex>>> lists_;
  std::priority_queue<Running, std::vector<Running>, std::greater<>> running_;
  Tres in_use_;
  std::vector<Tres> alone_on_;
  RecordFit fit_;
  Schedule schedule_;
};

}  // namespace
}  // namespace engine

Schedule schedule_of_record(const Scenario& scenario) {
  return engine::RecordReader(scenario).read();
}

}  // namespace sjp
