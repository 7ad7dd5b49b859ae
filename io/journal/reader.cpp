#include "io/journal/reader.hpp"

#include <SQLiteCpp/VariadicBind.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <system_error>
#include <unordered_map>

#include "io/journal/schema.hpp"
#include "model/util/error.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

using Row = const SQLite::Statement;

/// Open for the queries of one call.
class OpenJournal {
 public:
  explicit OpenJournal(std::string path) : path_(std::move(path)) {
    if (access(path_.c_str(), R_OK) == 0) return;
    const int code = errno;
    fail(std::generic_category().message(code) +
         (code == EACCES ? "; it is for root and sjpd's user" : ""));
  }

  template <class Visit, class... Values>
  void for_each_row(const std::string& query, const Visit& visit, const Values&... values) {
    try {
      if (!database_) database_ = schema::open_to_read(path_);
      SQLite::Statement row(*database_, query);
      if constexpr (sizeof...(values) > 0) SQLite::bind(row, values...);
      while (row.executeStep()) visit(row);
    } catch (const SQLite::Exception& error) {
      fail(error.what());
    }
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw Error("cannot read the journal " + path_ + ": " + cause);
  }

  std::string path_;
  std::optional<SQLite::Database> database_;
};

std::int64_t number(Row& row, const char* column) { return row.getColumn(column).getInt64(); }
std::string text(Row& row, const char* column) { return row.getColumn(column).getString(); }

BasicTres size_in(Row& row) {
  return {.cpus = row.getColumn("cpus").getInt(),
          .gpus = row.getColumn("gpus").getInt(),
          .mem_mb = number(row, "mem_mb")};
}

class TraceBuilder {
 public:
  explicit TraceBuilder(Time watched_since) : watched_since_(watched_since) {}

  void add(Row& row) {
    ++trace_.rows;
    const Time start_at = number(row, "start_at");
    const Seconds limit_s = number(row, "limit_s");
    const bool has_ended = number(row, "end_at") != 0;
    Seconds run_s = number(row, has_ended ? "end_at" : "seen_until") - start_at;
    if (start_at == 0) {
      // One that sjpd last saw before a pause may have left the queue unseen.
      const bool is_known = has_ended || number(row, "seen_at") >= watched_since_;
      if (number(row, "eligible_at") != 0 && is_known) add_unstarted(row, has_ended);
      return count(trace_.skipped, has_ended ? "never started" : "pending");
    }
    if (limit_s != 0 && run_s > limit_s) {
      if (!has_ended) return count(trace_.skipped, "end not seen");
      count(trace_.adjusted, "run time cut to the limit");
      run_s = limit_s;
    }
    if (!has_ended) count(trace_.adjusted, "still running");

    TraceJob job = request_in(row);
    job.recorded_start_at = start_at;
    job.is_running = !has_ended;
    job.eligible_at = std::min(job.eligible_at, std::max(start_at, job.submit_at));
    job.run_s = std::max<Seconds>(run_s, 0);
    job.node_list = label(text(row, "nodes"));
    if (!ids_.insert(job.id).second) {
      count(trace_.adjusted, "requeued, or its id used again");
      job.spelling = label(to_string(job.id));
      job.id = {.number = ++spare_number_};
    }
    trace_.jobs.push_back(job);
  }

  Trace take() {
    settle_unstarted(trace_);
    return std::move(trace_);
  }

 private:
  TraceJob request_in(Row& row) {
    return {.id = schema::job_in(row, 0),
            .submit_at = number(row, "submit_at"),
            .eligible_at = std::max(number(row, "submit_at"), number(row, "eligible_at")),
            .limit_s = number(row, "limit_s"),
            .asked = size_in(row),
            .nodes = row.getColumn("node_count").getInt(),
            .user = label(text(row, "user")),
            .account = label(text(row, "account")),
            .partition = label(text(row, "partitions")),
            .qos = label(text(row, "qos")),
            .constraint = label(text(row, "features")),
            .reservation = label(text(row, "reservation")),
            .exclusive = number(row, "exclusive") != 0};
  }

  void add_unstarted(Row& row, bool has_ended) {
    TraceJob& job = trace_.unstarted.emplace_back(request_in(row));
    job.is_pending = !has_ended;
    job.left_at = number(row, has_ended ? "end_at" : "seen_until");
  }
  static void count(std::map<std::string, RowCount>& fates, const char* fate) {
    ++fates[fate].count;
  }

  Label label(const std::string& name) {
    const auto [found, is_new] = labels_.emplace(name, static_cast<Label>(labels_.size()));
    if (is_new) trace_.labels.push_back(name);
    return found->second;
  }

  Time watched_since_;
  Trace trace_;
  std::unordered_map<std::string, Label> labels_ = {{"", 0}};
  std::set<JobId> ids_;
  /// Above every id that Slurm gives out.
  std::uint32_t spare_number_ = 0xf0000000;
};

void add_causes(OpenJournal& journal, TimeRange period, Summary& summary) {
  const auto take = [&](Row& row) {
    const auto* const info = std::ranges::find(all_causes, text(row, "cause"), &CauseInfo::name);
    if (info == all_causes.end()) return;
    summary.wait_s[info->cause] = row.getColumn("jobs").getDouble() * Sample::period_s;
    summary.idle_cpu_hours[info->cause] =
        row.getColumn("cpus").getDouble() * Sample::period_s / hour_s;
    summary.idle_gpu_hours[info->cause] =
        row.getColumn("gpus").getDouble() * Sample::period_s / hour_s;
  };
  journal.for_each_row(R"(SELECT cause, total(waiting_jobs) AS jobs, total(idle_cpus) AS cpus,
                          total(idle_gpus) AS gpus
                        FROM causes WHERE at >= ? AND at < ? GROUP BY cause)",
                       take, period.since, period.until);
}

}  // namespace

std::vector<Entry> JournalReader::entries(const EntryFilter& filter) const {
  std::string query = std::string("SELECT ") + schema::entry_columns + R"(
      FROM events AS e WHERE at >= ? AND at < ? AND (outcome != 'intended' OR EXISTS (
        SELECT 1 FROM open_changes
        WHERE (at, outcome, job, task, detail) IS (e.at, e.outcome, e.job, e.task, e.detail))))";
  if (filter.job) query += " AND job = " + std::to_string(filter.job->number);
  if (filter.job && filter.job->task != JobId::no_task) {
    query += " AND task IN (-1, " + std::to_string(filter.job->task) + ")";
  }
  std::vector<Entry> entries;
  OpenJournal(path_).for_each_row(
      query + " ORDER BY at DESC, id DESC LIMIT ?",
      [&](Row& row) { entries.push_back(schema::entry_in(row)); }, filter.period.since,
      filter.period.until, filter.limit);
  std::ranges::reverse(entries);
  return entries;
}

std::optional<JobRecord> JournalReader::job(JobId id) const {
  std::optional<JobRecord> record;
  const auto take = [&](Row& row) {
    record = {.uid = row.getColumn("uid").getUInt(),
              .user = text(row, "user"),
              .account = text(row, "account"),
              .first_at = number(row, "first_at"),
              .submit_at = number(row, "submit_at"),
              .start_at = number(row, "start_at"),
              .end_at = number(row, "end_at"),
              .size = size_in(row).tres(),
              .nodes = split(text(row, "nodes"))};
  };
  OpenJournal(path_).for_each_row(
      "SELECT *, min(submit_at) OVER (PARTITION BY uid) AS first_at FROM jobs"
      " WHERE job = ? AND task = ? ORDER BY submit_at DESC LIMIT 1",
      take, id.number, schema::task_column(id));
  return record;
}

std::vector<TimedSample> JournalReader::samples(TimeRange period) const {
  std::vector<TimedSample> samples;
  const auto take = [&](Row& row) {
    const auto count = [&](const char* column) { return row.getColumn(column).getInt(); };
    const Sample sample{
        .capacity = {.cpus = count("cpus"), .mem_mb = number(row, "mem_mb")},
        .allocated = {.cpus = count("allocated_cpus"), .mem_mb = number(row, "allocated_mem_mb")},
        .free_cpus = count("free_cpus"),
        .usable_cpus = row.getColumn("usable_cpus").getDouble(),
        .stranded_cpus = row.getColumn("stranded_cpus").getDouble(),
        .running_jobs = count("running_jobs"),
        .waiting_jobs = count("waiting_jobs"),
        .pinned_jobs = count("pinned_jobs")};
    samples.push_back({.at = number(row, "at"), .sample = sample});
  };
  OpenJournal(path_).for_each_row("SELECT * FROM samples WHERE at >= ? AND at < ? ORDER BY at",
                                  take, period.since, period.until);
  return samples;
}

Summary JournalReader::summary(TimeRange period) const {
  OpenJournal journal(path_);
  Summary summary;
  const auto query = [&](const char* sql, const auto& visit) {
    journal.for_each_row(sql, visit, period.since, period.until);
  };
  query(R"(SELECT kind, outcome, count(*) AS n FROM events
           WHERE at >= ? AND at < ? AND outcome != 'intended' GROUP BY kind, outcome)",
        [&](Row& row) {
          summary.entries[{text(row, "kind"), text(row, "outcome")}] = number(row, "n");
        });
  query(R"(SELECT json_extract(detail, '$.declined') AS why, count(*) AS n FROM events
           WHERE at >= ? AND at < ? AND outcome = 'declined' GROUP BY why)",
        [&](Row& row) { summary.declines[text(row, "why")] = number(row, "n"); });
  query(R"(SELECT count(*) AS n FROM events WHERE at >= ? AND at < ? AND kind = 'observation'
           AND EXISTS (SELECT value FROM json_each(detail, '$.partitions')
                       EXCEPT SELECT value FROM json_each(detail, '$.actual_partitions')))",
        [&](Row& row) { summary.would_differ = number(row, "n"); });
  query(R"(SELECT max(0, start_at - ifnull(eligible_at, submit_at)) AS wait FROM jobs
           WHERE seen_at >= ?1 AND start_at >= ?1 AND start_at < ?2 ORDER BY wait)",
        [&](Row& row) { summary.waits_s.push_back(number(row, "wait")); });

  // The hook answers an array once, and a requeued job not again.
  query((std::string(R"(SELECT outcome, total(tasks) AS n, total(cpu_s) / 3600 AS cpu_hours FROM (
           SELECT count(*) AS tasks, total(cpus * max(0, ifnull(end_at, ()") +
         schema::seen_until + R"()) - start_at)) AS cpu_s,
             (SELECT CASE outcome WHEN 'declined' THEN json_extract(detail, '$.declined')
                     ELSE 'placed' END
              FROM events WHERE job = jobs.job AND kind IN ('placement', 'observation')
              ORDER BY id DESC LIMIT 1) AS outcome
           FROM jobs WHERE seen_at >= ?1 AND start_at >= ?1 AND start_at < ?2 GROUP BY job)
         WHERE outcome IS NOT NULL GROUP BY outcome)")
            .c_str(),
        [&](Row& row) {
          summary.coverage[text(row, "outcome")] = {row.getColumn("n").getDouble(),
                                                    row.getColumn("cpu_hours").getDouble()};
        });

  constexpr double sample_hours = static_cast<double>(Sample::period_s) / hour_s;
  add_causes(journal, period, summary);
  for (const auto& [at, sample] : samples(period)) {
    summary.watched_hours += sample_hours;
    summary.cpu_hours += sample.capacity.cpus * sample_hours;
    summary.allocated_cpu_hours += sample.allocated.cpus * sample_hours;
    if (sample.waiting_jobs > 0) summary.stranded_cpu_hours += sample.stranded_cpus * sample_hours;
  }
  return summary;
}

std::map<std::uint32_t, Names> JournalReader::own_partitions() const {
  std::map<std::uint32_t, Names> own;
  OpenJournal(path_).for_each_row(
      R"(SELECT job, ifnull(json_extract(detail, '$.mark'),
                            json_extract(detail, '$.after.admin_comment')) AS comment
         FROM events WHERE job IS NOT NULL AND kind != 'observation' AND detail LIKE '%was=%')",
      [&](Row& row) {
        if (Names was = parse_comment(text(row, "comment")).mark.was; !was.empty())
          own[static_cast<std::uint32_t>(number(row, "job"))] = std::move(was);
      });
  return own;
}

std::optional<Time> JournalReader::first_acted_at(TimeRange period) const {
  std::optional<Time> at;
  OpenJournal(path_).for_each_row(
      R"(SELECT at FROM events WHERE at >= ? AND at < ? AND kind != 'observation'
         AND outcome IN ('placed', 'pinned', 'applied') ORDER BY at LIMIT 1)",
      [&](Row& row) { at = number(row, "at"); }, period.since, period.until);
  return at;
}

Time JournalReader::since_last(std::int64_t jobs) const {
  Time since = 0;
  OpenJournal(path_).for_each_row(
      "SELECT seen_at FROM jobs ORDER BY seen_at DESC LIMIT 1 OFFSET ?",
      [&](Row& row) { since = number(row, "seen_at") + 1; }, jobs);
  return since;
}

Trace JournalReader::trace(TimeRange period) const {
  OpenJournal journal(path_);
  Time watched_since = 0;
  journal.for_each_row(
      R"(SELECT at FROM samples AS s WHERE NOT EXISTS (
           SELECT 1 FROM samples WHERE at < s.at AND at >= s.at - ?) ORDER BY at DESC LIMIT 1)",
      [&](Row& row) { watched_since = number(row, "at") - Sample::period_s; },
      5 * Sample::period_s);
  TraceBuilder builder(watched_since);
  journal.for_each_row(
      std::string("SELECT *, (") + schema::seen_until +
          ") AS seen_until FROM jobs WHERE (seen_at >= ? OR end_at IS NULL) AND submit_at < ?"
          " ORDER BY submit_at, job, task",
      [&](Row& row) { builder.add(row); }, period.since, period.until);
  Trace trace = builder.take();
  // Of the time before it began, the journal has only the jobs that were still there.
  journal.for_each_row("SELECT at FROM samples ORDER BY at LIMIT 1", [&](Row& row) {
    const Time first_at = number(row, "at");
    const auto is_later = [&](const TraceJob& job) { return job.eligible_at >= first_at; };
    if (std::ranges::any_of(trace.jobs, is_later) && trace.jobs.front().submit_at < first_at)
      trace.period.since = first_at;
  });
  return trace;
}

}  // namespace sjp
