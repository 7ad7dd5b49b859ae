// A workload: jobs as a site recorded them, or as a generator drew them.
#pragma once

#include <map>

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

  /// Over all its nodes: what it was allocated, where the trace shows that. With no memory, it
  /// takes the partition's default.
  BasicTres asked;
  /// Zero if its CPUs may come from any nodes.
  std::int32_t nodes = 1;
  /// `--array=…%N`; zero for none.
  std::int32_t throttle = 0;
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
  Names labels = {""};
  bool synthetic = false;
  bool has_limits = true;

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

  [[nodiscard]] const std::string& text(Label label) const { return labels[label]; }
  /// An SWF log and a synthetic workload count from their own beginning.
  [[nodiscard]] bool has_calendar() const {
    return !jobs.empty() && jobs.front().submit_at > 3650 * day_s;
  }
  [[nodiscard]] std::string id_text(const TraceJob& job) const {
    return job.spelling == 0 ? to_string(job.id) : text(job.spelling);
  }
};

}  // namespace sjp
