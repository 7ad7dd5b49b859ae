// A workload: jobs as a site recorded them, or as a generator drew them.
#pragma once

#include <map>
#include <span>

#include "model/slurm/job.hpp"

namespace sjp {

/// A position in `Trace::labels`. Zero is the empty text.
using Label = std::uint32_t;

struct TraceJob {
  JobId id;
  Time submit_at = 0;
  /// At or after `submit_at`.
  Time eligible_at = 0;
  /// When it really started; `never` if the trace does not say.
  Time recorded_start_at = never;
  /// Already cut to the limit.
  Seconds run_s = 0;
  /// It may be `unlimited`. Zero for the partition's limit, or where the trace has no limits.
  Seconds limit_s = 0;
  /// Of a job that never started: when it was cancelled, or else when the record ends.
  Time left_at = never;
  /// How long it really ran beyond `run_s`.
  std::int32_t overran_s = 0;
  /// Of its runs that were preempted. `recorded_start_at` is earlier than its last start by that.
  std::int32_t earlier_run_s = 0;

  /// Over all its nodes: what it was allocated, where the trace shows that. With no memory, it
  /// takes the partition's default.
  BasicTres asked;
  /// What it had asked for, where it held another amount. Otherwise zero.
  std::int64_t requested_mb = 0;
  std::int32_t requested_cpus = 0;
  /// Zero if its CPUs may come from any nodes.
  std::int32_t nodes = 1;
  /// `--array=…%N`; zero for none.
  std::int32_t throttle = 0;
  /// Of a component of a heterogeneous job: the id of the first. Otherwise zero.
  std::uint32_t het_job = 0;
  std::int32_t nice = 0;
  /// `MaxRSS`, taken to be that of each of its nodes; zero if the trace does not say.
  std::int32_t used_mb = 0;

  /// The id as the trace spells it, where that is not `to_string(id)`.
  Label spelling = 0;
  Label user = 0;
  Label account = 0;
  /// One name, or several joined by commas.
  Label partition = 0;
  Label qos = 0;
  Label constraint = 0;
  Label reservation = 0;
  /// Its other resources over all its nodes, such as `gres/gpu:a100=2,license/matlab=1`.
  Label other_tres = 0;
  /// Where it ran.
  Label node_list = 0;
  /// The last reason that Slurm gave for its waiting, other than `Priority` and `Resources`.
  Label reason = 0;
  /// Its stretch of `Trace::unexplained_s`.
  std::uint32_t first_unexplained = 0;
  std::uint8_t unexplained_count = 0;
  /// `Flags` has `SchedBackfill`.
  bool was_backfilled = false;
  /// It had not started when the record ends.
  bool is_pending = false;
  /// It had not ended by then, so `run_s` is its run time so far.
  bool is_running = false;
  /// `AllocTRES` has no memory, though `ReqTRES` has.
  bool holds_no_memory = false;
  bool exclusive = false;
  /// `--mem=0`.
  bool all_memory = false;
  /// `nodes` is the least that it asked for, and it may have had more.
  bool may_have_more_nodes = false;
  /// While reading: this run of it ended by preemption.
  bool was_preempted = false;
};

/// Rows that share a fate, with the lines of the first few.
struct RowCount {
  std::int64_t count = 0;
  std::vector<std::int64_t> first_lines;
};

struct Trace {
  /// In order of submission, and then of the file. No two have one id.
  std::vector<TraceJob> jobs;
  /// Those that were eligible, and were cancelled or still wait, in order of submission. They have
  /// no run time, and their rows count as skipped.
  std::vector<TraceJob> unstarted;
  /// The runs that ended by preemption and were followed by another, under the id of their job.
  std::vector<TraceJob> preempted_runs;
  /// The lengths of the stretches of recorded waiting that nothing explains, job by job.
  std::vector<std::int32_t> unexplained_s;
  Names labels = {""};
  bool synthetic = false;
  /// It is of a capture that lacks jobs or tables.
  bool is_partial = false;
  bool has_limits = true;
  /// Without it, a job that was held seems to have waited.
  bool has_eligible = true;

  /// Rows read: those used, and those in `skipped`.
  std::int64_t rows = 0;
  std::map<std::string, RowCount> skipped;
  /// Rows used after a repair, such as a run time cut to its limit.
  std::map<std::string, RowCount> adjusted;
  /// What the reader had to assume about the file as a whole, a line each.
  Names warnings;
  /// An SWF header's `MaxProcs`, or zero.
  std::int32_t max_processors = 0;
  /// The jobs that become eligible in it are measured. Those that began before it ran as recorded.
  Period period;

  /// Positions go on from `jobs` into `unstarted`.
  [[nodiscard]] std::size_t positions() const { return jobs.size() + unstarted.size(); }
  [[nodiscard]] const TraceJob& at(std::size_t position) const {
    return position < jobs.size() ? jobs[position] : unstarted[position - jobs.size()];
  }
  [[nodiscard]] std::span<const std::int32_t> unexplained_of(const TraceJob& job) const {
    return std::span(unexplained_s).subspan(job.first_unexplained, job.unexplained_count);
  }
  /// Most of its jobs have one.
  [[nodiscard]] bool has_starts() const {
    return 2 * std::ranges::count(jobs, never, &TraceJob::recorded_start_at) < std::ssize(jobs);
  }
  [[nodiscard]] const std::string& text(Label label) const { return labels[label]; }
  /// An SWF log and a synthetic workload count from their own beginning.
  [[nodiscard]] bool has_calendar() const {
    return !jobs.empty() && jobs.front().submit_at > 3650 * day_s;
  }
  [[nodiscard]] std::string id_text(const TraceJob& job) const {
    return job.spelling == 0 ? to_string(job.id) : text(job.spelling);
  }
};

/// For a reader that has all the jobs. Of `unstarted`, it keeps the last sight of each job that did
/// not start later, ends the pending ones' waits where the record ends, and puts them in order.
void settle_unstarted(Trace& trace);

}  // namespace sjp
