#include "io/journal/schema.hpp"

#include <SQLiteCpp/Backup.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "model/util/error.hpp"

namespace sjp::schema {
namespace {

/// "sjpj", which tells a journal from any other SQLite file.
constexpr int application_id = 0x736a706a;

/// Step N takes a journal from version N to N + 1. A step that has been released never changes.
constexpr std::array migrations = {
    R"(
  CREATE TABLE events (
    id INTEGER PRIMARY KEY, at INTEGER NOT NULL, kind TEXT NOT NULL, outcome TEXT NOT NULL,
    job INTEGER, task INTEGER, text TEXT NOT NULL, detail TEXT NOT NULL);
  CREATE INDEX events_by_time ON events (at);
  CREATE INDEX events_by_job ON events (job) WHERE job IS NOT NULL;

  -- What a start must know, never pruned: each QOS's last event, and intents without an outcome.
  CREATE TABLE open_changes (
    subject TEXT PRIMARY KEY, at INTEGER NOT NULL, kind TEXT NOT NULL, outcome TEXT NOT NULL,
    job INTEGER, task INTEGER, text TEXT NOT NULL, detail TEXT NOT NULL) WITHOUT ROWID;

  CREATE TABLE jobs (
    job INTEGER NOT NULL, task INTEGER NOT NULL, submit_at INTEGER NOT NULL,
    eligible_at INTEGER, start_at INTEGER, end_at INTEGER, seen_at INTEGER NOT NULL,
    uid INTEGER NOT NULL, user TEXT NOT NULL, account TEXT NOT NULL, qos TEXT NOT NULL,
    partitions TEXT NOT NULL, nodes TEXT NOT NULL, node_count INTEGER NOT NULL,
    cpus INTEGER NOT NULL, mem_mb INTEGER NOT NULL, gpus INTEGER NOT NULL, limit_s INTEGER,
    features TEXT NOT NULL, reservation TEXT NOT NULL, exclusive INTEGER NOT NULL,
    PRIMARY KEY (job, task, submit_at)) WITHOUT ROWID;
  CREATE INDEX jobs_by_time ON jobs (seen_at);

  CREATE TABLE samples (
    at INTEGER PRIMARY KEY, cpus INTEGER NOT NULL, mem_mb INTEGER NOT NULL,
    allocated_cpus INTEGER NOT NULL, allocated_mem_mb INTEGER NOT NULL,
    free_cpus INTEGER NOT NULL, usable_cpus REAL NOT NULL, stranded_cpus REAL NOT NULL,
    running_jobs INTEGER NOT NULL, waiting_jobs INTEGER NOT NULL, pinned_jobs INTEGER NOT NULL);
)",
    "ALTER TABLE samples ADD COLUMN gathering INTEGER", R"(
  CREATE TABLE causes (
    at INTEGER NOT NULL, cause TEXT NOT NULL, waiting_jobs REAL NOT NULL, idle_cpus REAL NOT NULL,
    PRIMARY KEY (at, cause)) WITHOUT ROWID;
)",
    "ALTER TABLE causes ADD COLUMN idle_gpus REAL NOT NULL DEFAULT 0"};

constexpr int present_version = migrations.size();

int number(const SQLite::Database& database, const char* query) {
  SQLite::Statement row(database, query);
  row.executeStep();
  return row.getColumn(0).getInt();
}

int version_of(const SQLite::Database& database, const std::string& path) {
  if (number(database, "SELECT count(*) FROM sqlite_master") == 0) return 0;
  if (number(database, "PRAGMA application_id") != application_id) {
    throw Error(path + " is a database, but not a journal of sjp");
  }
  const int version = number(database, "PRAGMA user_version");
  if (version > present_version) {
    throw Error(path + " is a journal of version " + std::to_string(version) +
                ", and this sjp knows only " + std::to_string(present_version) +
                "; upgrade sjp, or move the file away");
  }
  return version;
}

/// SQLite writes a `-wal` and a `-shm` file even to read. Where it may not, or the disk is full,
/// and no writer has left anything in a `-wal`, the file is whole and at rest.
std::string uri_for_reading(const std::string& path) {
  const std::filesystem::path file = std::filesystem::canonical(path);
  std::string uri = "file:";
  for (const unsigned char byte : file.string()) uri += fmt::format("%{:02x}", byte);
  constexpr std::uintmax_t ample_bytes = 1 << 20;
  if (access(file.parent_path().c_str(), W_OK) == 0 &&
      std::filesystem::space(file).available >= ample_bytes)
    return uri;
  std::error_code no_wal;
  const bool is_at_rest = std::filesystem::file_size(file.string() + "-wal", no_wal) == 0 || no_wal;
  return uri + (is_at_rest ? "?immutable=1" : "?readonly_shm=1");
}

}  // namespace

void migrate(SQLite::Database& database) {
  for (int version = version_of(database, database.getFilename()); version < present_version;
       ++version) {
    SQLite::Transaction step(database);
    database.exec(migrations.at(static_cast<std::size_t>(version)));
    database.exec("PRAGMA application_id = " + std::to_string(application_id));
    database.exec("PRAGMA user_version = " + std::to_string(version + 1));
    step.commit();
  }
}

SQLite::Database open_to_read(const std::string& path) {
  SQLite::Database database(uri_for_reading(path), SQLite::OPEN_READONLY | SQLite::OPEN_URI,
                            busy_timeout_ms);
  const int version = version_of(database, path);
  if (version == 0) throw Error(path + " is empty; start sjpd first");
  if (version == present_version) return database;
  SQLite::Database copy("", SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
  if (SQLite::Backup(copy, database).executeStep() != SQLITE_DONE)
    throw SQLite::Exception("it is locked");
  migrate(copy);
  return copy;
}

std::int64_t task_column(JobId job) {
  return job.task == JobId::no_task ? -1 : std::int64_t{job.task};
}

JobId job_in(const SQLite::Statement& row, int first_column) {
  const std::int64_t task = row.getColumn(first_column + 1).getInt64();
  return {.number = row.getColumn(first_column).getUInt(),
          .task = task < 0 ? JobId::no_task : static_cast<std::uint32_t>(task)};
}

Entry entry_in(const SQLite::Statement& row) {
  return {.at = row.getColumn(0).getInt64(),
          .kind = row.getColumn(1).getString(),
          .outcome = row.getColumn(2).getString(),
          .job = row.isColumnNull(3) ? std::nullopt : std::optional(job_in(row, 3)),
          .text = row.getColumn(5).getString(),
          .detail = row.getColumn(6).getString()};
}

}  // namespace sjp::schema
