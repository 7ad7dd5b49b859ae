#include "io/journal/writer.hpp"

#include <SQLiteCpp/VariadicBind.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "io/journal/owned_file.hpp"
#include "io/journal/schema.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

using OpenChanges = std::map<std::string, Entry>;

/// A fault that may pass by itself, such as a full disk.
class PassingError : public Error {
 public:
  using Error::Error;
};

/// Equal for as long as nobody writes, replaces or deletes the file.
std::array<std::int64_t, 4> fingerprint(const std::string& path) {
  struct stat file{};
  if (stat(path.c_str(), &file) != 0) return {};
  return {static_cast<std::int64_t>(file.st_ino), file.st_size, file.st_mtim.tv_sec,
          file.st_mtim.tv_nsec};
}

bool shows_damage(const SQLite::Exception& error) {
  return error.getErrorCode() == SQLITE_CORRUPT || error.getErrorCode() == SQLITE_NOTADB;
}

bool is_intent(const Event& event) {
  const auto* const change = std::get_if<ChangeEvent>(&event.what);
  const auto* const caps = std::get_if<QosEvent>(&event.what);
  return (change != nullptr && change->outcome == Outcome::intended) ||
         (caps != nullptr && caps->outcome == Outcome::intended);
}

/// The row of `open_changes` that an event sets or, without an entry, clears.
std::optional<std::pair<std::string, std::optional<Entry>>> open_change_of(const Event& event) {
  if (const auto* const caps = std::get_if<QosEvent>(&event.what)) {
    if (caps->outcome == Outcome::rehearsed) return std::nullopt;
    return std::pair("qos " + caps->change.qos, entry_of(event));
  }
  if (const auto* const change = std::get_if<ChangeEvent>(&event.what)) {
    const bool is_open = is_intent(event) || change->outcome == Outcome::unknown;
    return std::pair("job " + to_string(change->change.job),
                     is_open ? entry_of(event) : std::nullopt);
  }
  return std::nullopt;
}

template <class... Values>
int run(SQLite::Statement& statement, const Values&... values) {
  statement.tryReset();
  SQLite::bind(statement, values...);
  return statement.exec();
}

SQLite::Database opened(const std::string& path) {
  // Made here and not by SQLite for its mode: the journal tells of every user's jobs.
  if (!std::filesystem::exists(path)) const OwnedFile created(path, 0640);
  SQLite::Database database(path, SQLite::OPEN_READWRITE, schema::busy_timeout_ms);
  schema::migrate(database);
  database.exec("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 16777216");
  return database;
}

}  // namespace

class SqliteJournal::Connection {
 public:
  explicit Connection(const std::string& path) : database_(opened(path)) {}

  [[nodiscard]] bool was_meddled_with() const {
    return fingerprint(database_.getFilename()) != fingerprint_;
  }
  void note_fingerprint() { fingerprint_ = fingerprint(database_.getFilename()); }

  /// Reads the whole file.
  void verify() {
    if (database_.execAndGet("PRAGMA quick_check(1)").getString() != "ok") {
      throw SQLite::Exception("it fails SQLite's check", SQLITE_CORRUPT);
    }
  }

  /// Leaves both with all that either has. What is in memory is the newer.
  void merge(OpenChanges& open_changes) {
    for (const auto& [subject, entry] : open_changes) set_open_change(subject, entry);
    SQLite::Statement row(
        database_, std::string("SELECT ") + schema::entry_columns + ", subject FROM open_changes");
    while (row.executeStep()) open_changes[row.getColumn(7).getString()] = schema::entry_in(row);
  }

  void append(std::span<const Event> events, Seconds keep_s) {
    database_.exec(std::ranges::any_of(events, is_intent) ? "PRAGMA synchronous = FULL"
                                                          : "PRAGMA synchronous = NORMAL");
    SQLite::Transaction transaction(database_);
    std::optional<Time> sampled_at;
    for (const Event& event : events) {
      if (const auto* const job = std::get_if<JobEvent>(&event.what)) add(event.at, *job);
      if (const auto* const sample = std::get_if<Sample>(&event.what)) {
        add(event.at, *sample);
        sampled_at = event.at;
      }
      if (const auto entry = entry_of(event)) insert(add_event_, *entry);
      if (const auto open = open_change_of(event)) set_open_change(open->first, open->second);
    }
    if (sampled_at) prune(*sampled_at - keep_s);
    transaction.commit();
    // So that a copy of the one file, made for sjpsim, lacks a minute at most.
    if (sampled_at) database_.tryExec("PRAGMA wal_checkpoint(PASSIVE)");
  }

  [[nodiscard]] Time seen_until() { return database_.execAndGet(schema::seen_until).getInt64(); }

 private:
  template <class... More>
  static void insert(SQLite::Statement& statement, const Entry& entry, const More&... more) {
    run(statement, entry.at, entry.kind, entry.outcome,
        entry.job ? std::int64_t{entry.job->number} : -1,
        schema::task_column(entry.job.value_or(JobId{})), entry.text, entry.detail, more...);
  }

  void set_open_change(const std::string& subject, const std::optional<Entry>& entry) {
    if (entry) {
      insert(open_change_, *entry, subject);
    } else {
      run(close_change_, subject);
    }
  }

  void add(Time at, const JobEvent& event) {
    const JobDetail& job = *event.detail;
    const Request& request = job.request;
    const Seconds limit_s = request.time_limit_s.value_or(unlimited);
    run(add_job_, event.job.number, schema::task_column(event.job), job.submit_at,
        job.eligible_at == never ? 0 : job.eligible_at, job.start_at,
        event.stage == JobEvent::Stage::ended ? job.end_at : 0, at, request.uid, job.user,
        request.account, request.qos, join(request.partitions), join(event.nodes),
        event.nodes.empty() ? std::max<std::int64_t>(request.min_nodes, 1)
                            : std::ssize(event.nodes),
        event.size.cpus, event.size.mem_mb, event.size.gpus, limit_s == unlimited ? 0 : limit_s,
        request.constraint, request.reservation, request.exclusive ? 1 : 0);
  }

  void add(Time at, const Sample& sample) {
    run(add_sample_, at, sample.capacity.cpus, sample.capacity.mem_mb, sample.allocated.cpus,
        sample.allocated.mem_mb, sample.free_cpus, sample.usable_cpus, sample.stranded_cpus,
        sample.running_jobs, sample.waiting_jobs, sample.pinned_jobs);
    if (!sample.causes) return;
    for (const CauseInfo& info : all_causes) {
      const double jobs = sample.causes->waiting_jobs[info.cause];
      const double cpus = sample.causes->idle_cpus[info.cause];
      const double gpus = sample.causes->idle_gpus[info.cause];
      if (jobs + cpus + gpus > 0) run(add_cause_, at, std::string(info.name), jobs, cpus, gpus);
    }
  }

  /// A little with each sample, so that no intent waits behind a long deletion, and a calendar
  /// that leaps ahead for a moment costs little history.
  void prune(Time before) {
    for (const char* const deletion : {
             "DELETE FROM events WHERE id IN (SELECT id FROM events WHERE at < ? LIMIT 10000)",
             "DELETE FROM samples WHERE at IN (SELECT at FROM samples WHERE at < ? LIMIT 100)",
             "DELETE FROM causes WHERE at IN (SELECT at FROM causes WHERE at < ? LIMIT 1000)",
             "DELETE FROM jobs WHERE (job, task, submit_at) IN"
             " (SELECT job, task, submit_at FROM jobs WHERE seen_at < ? LIMIT 10000)",
         }) {
      SQLite::Statement statement(database_, deletion);
      run(statement, before);
    }
  }

  SQLite::Database database_;
  std::array<std::int64_t, 4> fingerprint_{};
  SQLite::Statement add_event_{database_, std::string("INSERT INTO events (") +
                                              schema::entry_columns +
                                              ") VALUES (?, ?, ?, nullif(?, -1), ?, ?, ?)"};
  SQLite::Statement open_change_{
      database_, std::string("REPLACE INTO open_changes (") + schema::entry_columns +
                     ", subject) VALUES (?, ?, ?, nullif(?, -1), ?, ?, ?, ?)"};
  SQLite::Statement close_change_{database_, "DELETE FROM open_changes WHERE subject = ?"};
  SQLite::Statement add_sample_{
      database_, "REPLACE INTO samples VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)"};
  SQLite::Statement add_cause_{database_, "REPLACE INTO causes VALUES (?, ?, ?, ?, ?)"};
  // The partitions stay as first seen: a job that has started shows only the one that it got.
  SQLite::Statement add_job_{database_, R"(
    INSERT INTO jobs VALUES (?, ?, ?, nullif(?, 0), nullif(?, 0), nullif(?, 0), ?, ?, ?, ?, ?, ?,
                             ?, ?, ?, ?, ?, nullif(?, 0), ?, ?, ?)
    ON CONFLICT (job, task, submit_at) DO UPDATE SET
      eligible_at = ifnull(excluded.eligible_at, eligible_at),
      start_at = ifnull(excluded.start_at, start_at), end_at = ifnull(excluded.end_at, end_at),
      seen_at = excluded.seen_at, limit_s = excluded.limit_s, nodes = excluded.nodes,
      node_count = excluded.node_count, cpus = excluded.cpus, mem_mb = excluded.mem_mb,
      gpus = excluded.gpus
    WHERE excluded.nodes != '' OR nodes = '' OR excluded.end_at IS NOT NULL)"};
};

SqliteJournal::SqliteJournal(std::string path, std::int32_t keep_days, Warn warn)
    : path_(std::move(path)), keep_days_(keep_days), warn_(std::move(warn)) {
  try {
    connected([] {});
  } catch (const PassingError& error) {
    warn_(error.what());
  }
}

SqliteJournal::~SqliteJournal() = default;

void SqliteJournal::connect() {
  const bool meddled = connection_ && connection_->was_meddled_with();
  if (connection_ && !meddled) return;
  connection_.reset();
  if (meddled && !std::filesystem::exists(path_)) {
    warn_("the journal " + path_ + " was deleted; a new one is begun");
  }
  auto connection = std::make_unique<Connection>(path_);
  if (meddled) connection->verify();
  connection->merge(open_changes_);
  connection_ = std::move(connection);
}

void SqliteJournal::set_aside(const std::string& cause) {
  connection_.reset();
  std::error_code absent;
  std::filesystem::rename(path_, path_ + ".damaged", absent);
  std::filesystem::rename(path_ + "-wal", path_ + ".damaged-wal", absent);
  std::filesystem::remove(path_ + "-shm", absent);
  warn_("the journal was damaged (" + cause + "); it is kept as " + path_ +
        ".damaged, and a new one is begun");
}

void SqliteJournal::connected(const std::function<void()>& work) {
  for (bool is_second_try = false;; is_second_try = true) {
    try {
      connect();
      work();
      return connection_->note_fingerprint();
    } catch (const SQLite::Exception& error) {
      connection_.reset();
      if (shows_damage(error) && !is_second_try) {
        set_aside(error.what());
        continue;
      }
      const std::string text = "cannot write the journal " + path_ + ": " + error.what();
      const int code = error.getErrorCode();
      if (code == SQLITE_CANTOPEN || code == SQLITE_READONLY) throw Error(text);
      throw PassingError(text);
    } catch (const std::filesystem::filesystem_error& error) {
      throw Error("cannot write the journal " + path_ + ": " + error.code().message());
    }
  }
}

void SqliteJournal::append(std::span<const Event> events) {
  connected([&] { connection_->append(events, keep_days_ * day_s); });
  for (const Event& event : events) {
    if (const auto open = open_change_of(event)) {
      open_changes_.erase(open->first);
      if (open->second) open_changes_.emplace(open->first, *open->second);
    }
  }
}

Recovery SqliteJournal::recover() {
  Recovery recovery;
  connected([&] { recovery.seen_until = connection_->seen_until(); });
  for (const auto& [subject, entry] : open_changes_) {
    if (entry.job) {
      recovery.open_intents.push_back(job_change_of(entry));
    } else {
      recovery.last_qos_events.push_back(qos_event_of(entry));
    }
  }
  return recovery;
}

}  // namespace sjp
