#pragma once

#include "apps/sjpd/daemon/latest_status.hpp"
#include "io/journal/logs.hpp"
#include "io/journal/writer.hpp"

namespace sjp {

/// The journal port as the daemon fills it: the database, the two logs, and notices on standard
/// error. Only the database's failure is the actors' concern. Any thread may call.
class Records final : public Journal {
 public:
  Records(const GeneralSettings& general, Calendar& calendar, LatestStatus& latest,
          bool prints_notices);

  void append(std::span<const Event> events) override;
  Recovery recover() override;

  /// Records a line of the daemon's own, as far as it can.
  void note(const Notice& notice);
  void set_keep_days(std::int32_t keep_days);

 private:
  void add_own(const Notice& notice);
  void log(std::span<const Event> events);
  void store_own();

  Calendar& calendar_;
  LatestStatus& latest_;
  bool prints_notices_;
  std::mutex mutex_;
  Logs logs_;
  /// The daemon's own notices, until the database has them.
  std::vector<Event> unstored_;
  SqliteJournal database_;
};

}  // namespace sjp
