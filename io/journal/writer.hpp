// The journal port on SQLite.
#pragma once

#include <functional>

#include "io/journal/entry.hpp"
#include "model/daemon/ports.hpp"

namespace sjp {

/// A file that is deleted or damaged, before the start or after, is begun anew; a damaged one is
/// kept as `<path>.damaged`. After any other failure, such as a full disk, the next call tries
/// again.
class SqliteJournal final : public Journal {
 public:
  /// Told, inside a call, that the journal was begun anew.
  using Warn = std::function<void(const std::string&)>;

  /// Throws for what waiting cannot fix: no right to write, or a file of another kind or version.
  SqliteJournal(std::string path, std::int32_t keep_days, Warn warn);
  ~SqliteJournal() override;

  void append(std::span<const Event> events) override;
  Recovery recover() override;

  void set_keep_days(std::int32_t keep_days) { keep_days_ = keep_days; }

 private:
  class Connection;

  void connect();
  void set_aside(const std::string& cause);
  /// Runs `work` on a sound connection, and once more on a new file if the old proves damaged.
  void connected(const std::function<void()>& work);

  std::string path_;
  std::int32_t keep_days_;
  Warn warn_;
  std::unique_ptr<Connection> connection_;
  /// A copy of the table of that name, so that a new file still knows a raised cap's base.
  std::map<std::string, Entry> open_changes_;
};

}  // namespace sjp
