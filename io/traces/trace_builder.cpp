#include "io/traces/trace_builder.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "io/traces/table/row_notes.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

constexpr std::size_t listed_lines = 5;
/// Large enough that the allocator maps each chunk by itself, and so gives it back when freed.
constexpr std::size_t chunk_jobs = (33 << 20) / sizeof(TraceJob);
constexpr std::size_t small_trace_jobs = 1024;

void count_row(std::map<std::string, RowCount>& counts, std::string_view reason,
               std::int64_t line) {
  // A few reasons come millions of times, and finding one by key would build a string each time.
  const auto found =
      std::ranges::find_if(counts, [&](const auto& one) { return one.first == reason; });
  RowCount& rows = found != counts.end() ? found->second : counts[std::string(reason)];
  ++rows.count;
  std::vector<std::int64_t>& lines = rows.first_lines;
  if (line == 0 || (lines.size() == listed_lines && line >= lines.back())) return;
  lines.insert(std::ranges::upper_bound(lines, line), line);
  lines.resize(std::min(lines.size(), listed_lines));
}

/// Stable, and with four bytes of scratch a job where `std::stable_sort` would take sixty.
void sort_by_submission(std::vector<TraceJob>& jobs) {
  if (std::ranges::is_sorted(jobs, {}, &TraceJob::submit_at)) return;
  std::vector<std::uint32_t> source(jobs.size());
  std::iota(source.begin(), source.end(), 0);
  std::ranges::stable_sort(source, {}, [&](std::uint32_t index) { return jobs[index].submit_at; });
  for (std::uint32_t first = 0; first < source.size(); ++first) {
    std::uint32_t at = first;
    for (; source[at] != first; at = std::exchange(source[at], at)) {
      std::swap(jobs[at], jobs[source[at]]);
    }
    source[at] = at;
  }
}

bool is_same_run(const TraceJob& one, const TraceJob& other) {
  return one.submit_at == other.submit_at && one.recorded_start_at == other.recorded_start_at &&
         one.spelling == other.spelling && one.user == other.user && one.asked == other.asked;
}

/// `sacct --truncate` cuts a job at the edge of its window, which may be a second short of the
/// next.
bool goes_on_from(const TraceJob& job, const TraceJob& earlier) {
  return job.submit_at == earlier.submit_at && job.user == earlier.user &&
         job.asked == earlier.asked &&
         job.recorded_start_at <= earlier.recorded_start_at + earlier.run_s + 1 &&
         job.recorded_start_at != never;
}

/// One job of both, which is as long as the last run and waits as long as both did. Whether it is
/// preempted is then up to the replay.
void join_runs(TraceJob& earlier, TraceJob later) {
  later.earlier_run_s =
      static_cast<std::int32_t>(std::min<Seconds>(earlier.earlier_run_s + earlier.run_s, no_cap));
  if (later.recorded_start_at != never) later.recorded_start_at -= later.earlier_run_s;
  later.id = earlier.id;
  later.spelling = earlier.spelling;
  later.submit_at = earlier.submit_at;
  later.eligible_at = earlier.eligible_at;
  later.recorded_start_at = std::max(later.recorded_start_at, earlier.recorded_start_at);
  earlier = later;
}

void warn_of_stray_dates(Trace& trace) {
  constexpr Seconds longest_lull_s = 5 * 365 * day_s;
  const auto lull = std::ranges::adjacent_find(
      trace.jobs, [](Time one, Time next) { return next - one > longest_lull_s; },
      &TraceJob::submit_at);
  if (lull == trace.jobs.end()) return;
  const TraceJob& stray =
      2 * (lull - trace.jobs.begin() + 1) <= std::ssize(trace.jobs) ? lull[0] : lull[1];
  trace.warnings.push_back("job " + printable(trace.id_text(stray)) + " was submitted at " +
                           stamp_text(stray.submit_at) +
                           ", years from the others: if that is wrong, take its row out");
}

/// Job numbers that a trace does not use, from above its highest.
class SpareNumbers {
 public:
  explicit SpareNumbers(const Trace& trace) {
    for (std::size_t at = 0; at < trace.positions(); ++at) taken_.push_back(trace.at(at).id.number);
    std::ranges::sort(taken_);
    last_ = taken_.back();
  }

  std::uint32_t next() {
    do {
      ++last_;
    } while (last_ == 0 || std::ranges::binary_search(taken_, last_));
    return last_;
  }

 private:
  std::vector<std::uint32_t> taken_;
  std::uint32_t last_;
};

}  // namespace

Label TraceBuilder::new_label(std::string text) {
  label_bytes_ += text.size();
  make_room();
  trace_.labels.push_back(std::move(text));
  return static_cast<Label>(trace_.labels.size() - 1);
}

Label TraceBuilder::label(std::string_view text) {
  if (text.empty()) return 0;
  if (const auto found = labels_.find(text); found != labels_.end()) return found->second;
  return labels_.emplace(text, new_label(std::string(text))).first->second;
}

void TraceBuilder::make_room() {
  // Each name is kept twice here, and once more by a replica.
  limit_.check(lines_.size() + trace_.unstarted.size() + 1, name_, 3 * label_bytes_);
}

void TraceBuilder::add_unstarted(const TraceJob& job) {
  make_room();
  trace_.unstarted.push_back(job);
}

void TraceBuilder::store(const TraceJob& job, std::uint32_t line) {
  make_room();
  if (chunks_.empty() || chunks_.back().size() == chunk_jobs) chunks_.emplace_back();
  if (chunks_.back().size() == small_trace_jobs) chunks_.back().reserve(chunk_jobs);
  chunks_.back().push_back(job);
  lines_.push_back(line);
}

void TraceBuilder::add(const TraceJob& job, std::int64_t line) {
  store(job, static_cast<std::uint32_t>(line));
  ++trace_.rows;
  ++used_rows_;
}

void TraceBuilder::add_sibling(const TraceJob& job) { store(job, 0); }

void TraceBuilder::skip(std::string_view reason, std::int64_t line) {
  count_row(trace_.skipped, reason, line);
  ++trace_.rows;
}

void TraceBuilder::skip_faulty(std::string_view reason, std::int64_t line,
                               std::string_view detail) {
  skip(reason, line);
  if (faulty_rows_++ > 0) return;
  first_fault_ = name_ + ":" + std::to_string(line) + ": " + std::string(reason);
  if (!detail.empty()) first_fault_ += ": " + quoted_text(detail);
}

void TraceBuilder::adjust(std::string_view reason, std::int64_t line) {
  count_row(trace_.adjusted, reason, line);
}

void TraceBuilder::cut_to_limit(TraceJob& job, std::int64_t line) {
  if (job.limit_s == 0 || job.run_s <= job.limit_s) return;
  job.overran_s = static_cast<std::int32_t>(std::min<Seconds>(job.run_s - job.limit_s, no_cap));
  job.run_s = job.limit_s;
  adjust("run time cut to the time limit", line);
}

void TraceBuilder::gather() {
  if (chunks_.size() == 1) {
    trace_.jobs = std::move(chunks_.front());
    return;
  }
  trace_.jobs.reserve(lines_.size());
  for (std::vector<TraceJob>& chunk : chunks_) {
    trace_.jobs.insert(trace_.jobs.end(), chunk.begin(), chunk.end());
    chunk = std::vector<TraceJob>();
  }
}

/// Rows of one id are one job seen twice if they have the same times. Otherwise the job was
/// requeued or its id recycled, and each later one gets an id of its own.
void TraceBuilder::settle_shared_ids() {
  std::vector<TraceJob>& jobs = trace_.jobs;
  if (std::ranges::adjacent_find(jobs, std::greater_equal<>(), &TraceJob::id) == jobs.end()) return;
  const auto run_of = [&](std::uint32_t index) {
    return std::tie(jobs[index].id, jobs[index].submit_at, jobs[index].recorded_start_at);
  };
  std::vector<std::uint32_t> by_id(jobs.size());
  std::iota(by_id.begin(), by_id.end(), 0);
  std::ranges::stable_sort(by_id, {}, run_of);
  SpareNumbers spare(trace_);
  constexpr Seconds dropped = -1;
  std::int64_t runs = 0;
  TraceJob* kept = nullptr;
  // What `kept` was before it got a new id.
  TraceJob first_sight;
  for (const std::uint32_t index : by_id) {
    TraceJob& job = jobs[index];
    if (job.id != first_sight.id) runs = 0;
    if (runs > 0 && is_same_run(job, first_sight)) {
      // The earlier sight may be of the job while it still ran, and before its limit was raised.
      if (job.run_s > kept->run_s)
        std::tie(kept->run_s, kept->limit_s, kept->overran_s) =
            std::tie(job.run_s, job.limit_s, job.overran_s);
      kept->is_running = kept->is_running && job.is_running;
      job.run_s = dropped;
      if (lines_[index] != 0) count_row(trace_.skipped, harmless::repeat, lines_[index]);
      continue;
    }
    if (runs > 0 && goes_on_from(job, *kept)) {
      kept->limit_s = job.limit_s;
      kept->is_running = job.is_running;
      kept->run_s =
          std::max(kept->run_s, job.recorded_start_at + job.run_s - kept->recorded_start_at);
      cut_to_limit(*kept, lines_[index]);
      job.run_s = dropped;
      if (lines_[index] != 0) count_row(trace_.skipped, harmless::later_part, lines_[index]);
      continue;
    }
    if (runs > 0 && kept->was_preempted && job.user == kept->user) {
      first_sight = job;
      trace_.preempted_runs.push_back(*kept);
      join_runs(*kept, job);
      job.run_s = dropped;
      if (lines_[index] != 0)
        count_row(trace_.skipped, "joined to the job's run that was preempted", lines_[index]);
      continue;
    }
    kept = &job;
    first_sight = job;
    if (++runs == 1) continue;
    const std::string spelling = job.spelling != 0 ? trace_.text(job.spelling) : to_string(job.id);
    job.spelling = new_label(spelling + "#" + std::to_string(runs));
    job.id = {.number = spare.next()};
    adjust("id requeued or recycled, so replayed as a job of its own", lines_[index]);
  }
  std::erase_if(jobs, [](const TraceJob& job) { return job.run_s == dropped; });
}

void TraceBuilder::refuse_if_useless() const {
  if (faulty_rows_ > used_rows_) {
    throw Error(first_fault_ + " (" + grouped(faulty_rows_) + " of " + counted(trace_.rows, "row") +
                " cannot be read)");
  }
  if (used_rows_ > 0) return;
  if (trace_.rows == 0) throw Error(name_ + " holds no job: it has no rows");
  throw Error(name_ +
              " holds no job that ran: " + join(row_notes({.skipped = trace_.skipped}), "; "));
}

Trace TraceBuilder::finish() {
  refuse_if_useless();
  gather();
  settle_shared_ids();
  lines_ = std::vector<std::uint32_t>();
  sort_by_submission(trace_.jobs);
  warn_of_stray_dates(trace_);
  settle_unstarted(trace_);
  return std::move(trace_);
}

}  // namespace sjp
