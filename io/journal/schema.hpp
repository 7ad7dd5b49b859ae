// The journal's tables, and what its writer and its readers share. Private to this folder.
#pragma once

#include <SQLiteCpp/SQLiteCpp.h>

#include "io/journal/entry.hpp"

namespace sjp::schema {

/// The columns that `entry_in` reads, in `events` and in `open_changes`.
inline constexpr const char* entry_columns = "at, kind, outcome, job, task, text, detail";

inline constexpr const char* seen_until =
    "SELECT max(ifnull((SELECT max(at) FROM samples), 0),"
    " ifnull((SELECT max(seen_at) FROM jobs), 0))";

inline constexpr int busy_timeout_ms = 2000;

/// Brings an empty or older database up to date.
void migrate(SQLite::Database& database);

/// Never writes the file: an older journal is migrated in a temporary copy. Throws unless this is a
/// journal that this version can read.
[[nodiscard]] SQLite::Database open_to_read(const std::string& path);

/// A job that is no task of an array has task -1.
[[nodiscard]] std::int64_t task_column(JobId job);
[[nodiscard]] JobId job_in(const SQLite::Statement& row, int first_column);
[[nodiscard]] Entry entry_in(const SQLite::Statement& row);

}  // namespace sjp::schema
