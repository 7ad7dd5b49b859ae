#include "sim/lab/why/explain.hpp"

#include <fmt/core.h>

#include "model/util/error.hpp"
#include "sim/lab/metrics/groups.hpp"
#include "sim/lab/metrics/measure.hpp"
#include "sim/lab/why/queue_history.hpp"

namespace sjp {
namespace {

constexpr std::int64_t most_cells = 1000;
constexpr std::size_t steps_over_time = 120;

/// The edges of the cells: every moment at which anything changes, unless there are too many.
std::vector<Time> cell_edges(const QueueHistory& history, Period used) {
  std::vector<Time> edges = history.moments();
  if (std::ssize(edges) > 2 * most_cells) {
    const Time from = edges.front();
    const Time until = std::max(history.last_start_at(), from + 1);
    const Time last_at = edges.back();
    edges.clear();
    for (std::int64_t cell = 0; cell <= most_cells; ++cell)
      edges.push_back(from + (until - from) * cell / most_cells);
    edges.push_back(last_at);
  }
  edges.insert(edges.end(), {used.since, used.until});
  std::ranges::sort(edges);
  edges.erase(std::ranges::unique(edges).begin(), edges.end());
  return edges;
}

/// The settings behind a cause that has no subject of its own.
std::string settings_behind(Cause cause, const Scenario& scenario) {
  const SchedulerPolicy& policy = scenario.conf.scheduler;
  if (cause == Cause::throttle) return "the %N of the users' own arrays";
  if (cause == Cause::reserved && !policy.backfill)
    return "strict order, since there is no backfill";
  if (scenario.scheduler != SchedulerKind::slurm) return {};
  if (cause == Cause::reserved)
    return fmt::format("backfill's plans, under bf_window={}", policy.bf_window_s / minute_s);
  if (cause != Cause::latency) return {};
  return fmt::format("batch_sched_delay={}, bf_interval={} and bf_max_job_test={}",
                     policy.batch_sched_delay_s, policy.bf_interval_s, policy.bf_max_job_test);
}

class Explainer {
 public:
  Explainer(const Scenario& scenario, const Schedule& schedule)
      : scenario_(scenario),
        trace_(*scenario.trace),
        schedule_(schedule),
        history_(scenario, schedule),
        used_(utilization_period(trace_, schedule, scenario.conf.cluster.capacity())),
        edges_(cell_edges(history_, used_)),
        result_{.why = {.from = used_.since,
                        .until = std::max(used_.until, used_.since + 1),
                        .waiting_jobs = std::vector<ByCause>(steps_over_time),
                        .idle_cpus = std::vector<ByCause>(steps_over_time)},
                .wait_s = std::vector<ByCause>(trace_.jobs.size())},
        findings_(history_.kinds()) {}

  RunCauses run() {
    std::vector<const QueueHistory::Wait*> between = waits_between_cells();
    auto next = between.begin();
    const auto look_at_those_before = [&](Time at) {
      for (; next != between.end() && middle_of((*next)->period) < at; ++next) {
        history_.move_to(middle_of((*next)->period));
        count(**next, history_.diagnosis_of(**next), length_of((*next)->period));
      }
    };
    history_.move_to(edges_.front());
    for (std::size_t cell = 0; cell + 1 < edges_.size(); ++cell) {
      const Period period = {edges_[cell], edges_[cell + 1]};
      const double idle_before = history_.idle_cpu_s();
      look_at_those_before(middle_of(period));
      history_.move_to(middle_of(period));
      const ByCause idle = look_at_queue(period);
      look_at_those_before(period.until);
      history_.move_to(period.until);
      count_idle(period, idle, history_.idle_cpu_s() - idle_before);
    }
    std::ranges::sort(between);
    for (const QueueHistory::Wait& wait : history_.waits()) {
      if (!std::ranges::binary_search(between, &wait)) share_out(wait);
    }
    sum_up();
    return std::move(result_);
  }

 private:
  /// The cause that a kind of job had over some cells.
  struct Finding {
    Period period;
    Diagnosis diagnosis;
  };

  static Time middle_of(Period period) { return std::midpoint(period.since, period.until - 1); }
  static double length_of(Period period) {
    return static_cast<double>(period.until - period.since);
  }

  /// The waits that no cell's middle lies in, in order of their own middles.
  [[nodiscard]] std::vector<const QueueHistory::Wait*> waits_between_cells() const {
    std::vector<Time> middles;
    for (std::size_t cell = 0; cell + 1 < edges_.size(); ++cell)
      middles.push_back(middle_of({edges_[cell], edges_[cell + 1]}));
    std::vector<const QueueHistory::Wait*> between;
    for (const QueueHistory::Wait& wait : history_.waits()) {
      const auto first = std::ranges::lower_bound(middles, wait.period.since);
      if (first == middles.end() || *first >= wait.period.until) between.push_back(&wait);
    }
    std::ranges::stable_sort(between, {}, [](const auto* wait) { return middle_of(wait->period); });
    return between;
  }

  ByCause look_at_queue(Period cell) {
    const QueueHistory::Look look = history_.look();
    ByCause waiting;
    waiting[Cause::latency] = static_cast<double>(look.due.size());
    for (const QueueHistory::Wait* wait : look.due) due_from_.try_emplace(wait, cell.since);
    for (std::size_t at = 0; at < look.kinds.size(); ++at) {
      const Diagnosis& diagnosis = look.queue[at].diagnosis;
      waiting[diagnosis.cause] += look.queue[at].jobs;
      std::vector<Finding>& seen = findings_[look.kinds[at]];
      if (!seen.empty() && seen.back().diagnosis == diagnosis &&
          seen.back().period.until == cell.since) {
        seen.back().period.until = cell.until;
      } else {
        seen.push_back({cell, diagnosis});
      }
    }
    spread(result_.why.waiting_jobs, cell, waiting);
    return look.idle_cpus;
  }

  /// The cell's idle time is known exactly, and is shared out as at its middle.
  void count_idle(Period cell, ByCause at_middle, double cpu_s) {
    if (!used_.contains(cell.since)) return;
    if (at_middle.total() <= 0)
      at_middle[history_.has_waiting_jobs() ? Cause::latency : Cause::no_demand] = 1;
    ByCause cpus;
    cpus.add(at_middle, cpu_s / length_of(cell) / at_middle.total());
    result_.why.idle_cpu_hours.add(cpus, length_of(cell) / hour_s);
    spread(result_.why.idle_cpus, cell, cpus);
  }

  void spread(std::vector<ByCause>& steps, Period cell, const ByCause& amounts) const {
    const Why& why = result_.why;
    const double step_s = length_of({why.from, why.until}) / steps_over_time;
    const double first = std::max(length_of({why.from, cell.since}) / step_s, 0.0);
    const double last = std::min(length_of({why.from, cell.until}) / step_s, 1.0 * steps_over_time);
    for (auto at = static_cast<std::size_t>(first); static_cast<double>(at) < last; ++at) {
      const auto step = static_cast<double>(at);
      steps[at].add(amounts, std::min(last, step + 1) - std::max(first, step));
    }
  }

  /// Shares a wait among the causes that were seen during it.
  void share_out(const QueueHistory::Wait& wait) {
    const std::uint32_t job = wait.run->job;
    if (!is_measured(trace_, job)) return;
    const auto due = due_from_.find(&wait);
    const Time due_at =
        due == due_from_.end() ? wait.period.until : std::max(due->second, wait.period.since);
    std::vector<std::pair<Diagnosis, double>> parts = {
        {{Cause::latency}, length_of({due_at, wait.period.until})}};
    double seen_s = parts.front().second;
    const std::vector<Finding>& seen = findings_[wait.kind];
    for (auto one = std::ranges::upper_bound(seen, wait.period.since, {},
                                             [](const Finding& it) { return it.period.until; });
         one != seen.end() && one->period.since < due_at; ++one) {
      parts.emplace_back(one->diagnosis, length_of({std::max(one->period.since, wait.period.since),
                                                    std::min(one->period.until, due_at)}));
      seen_s += parts.back().second;
    }
    for (const auto& [diagnosis, part_s] : parts)
      add(job, diagnosis, part_s * length_of(wait.period) / seen_s);
  }

  void count(const QueueHistory::Wait& wait, const Diagnosis& diagnosis, double wait_s) {
    if (is_measured(trace_, wait.run->job)) add(wait.run->job, diagnosis, wait_s);
  }

  void add(std::uint32_t job, const Diagnosis& diagnosis, double wait_s) {
    result_.wait_s[job][diagnosis.cause] += wait_s;
    by_diagnosis_[diagnosis] += wait_s;
  }

  void sum_up() {
    Why& why = result_.why;
    std::array<std::map<std::uint32_t, ByCause>, all_groupings.size()> groups;
    for (const ScheduledJob& ran : schedule_.jobs) {
      const ByCause& wait_s = result_.wait_s[ran.job];
      if (wait_s == ByCause{}) continue;
      why.wait_s.add(wait_s);
      const GroupRanks ranks = ranks_of(trace_, ran);
      for (std::size_t at = 0; at < ranks.size(); ++at) groups[at][ranks[at]].add(wait_s);
    }
    for (const Grouping grouping : all_groupings) {
      Why::Table& table = why.by[std::string(to_string(grouping))];
      for (const auto& [rank, wait_s] : groups[static_cast<std::size_t>(grouping)])
        table[group_name(grouping, rank, trace_, *schedule_.cluster)].add(wait_s);
    }
    for (const auto& [diagnosis, wait_s] : by_diagnosis_) {
      const std::string text = diagnosis.subject.empty()
                                   ? settings_behind(diagnosis.cause, scenario_)
                                   : subject_text(diagnosis);
      if (!text.empty() && wait_s > 0) why.behind[text][diagnosis.cause] += wait_s;
    }
  }

  const Scenario& scenario_;
  const Trace& trace_;
  const Schedule& schedule_;
  QueueHistory history_;
  Period used_;
  std::vector<Time> edges_;
  RunCauses result_;
  /// By kind of job, in order of time.
  std::vector<std::vector<Finding>> findings_;
  /// The waits that were seen to be over but for the scheduler's next pass, and from when.
  std::map<const QueueHistory::Wait*, Time> due_from_;
  std::map<Diagnosis, double> by_diagnosis_;
};

}  // namespace

RunCauses explain_run(const Scenario& scenario, const Schedule& schedule) {
  if (scenario.placement == PlacementKind::pooled)
    throw UsageError("pooled has no nodes or partitions, so it has no causes to give");
  return schedule.jobs.empty() ? RunCauses{} : Explainer(scenario, schedule).run();
}

}  // namespace sjp
