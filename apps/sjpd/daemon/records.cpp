#include "apps/sjpd/daemon/records.hpp"

#include <iostream>

#include "io/terminal/program.hpp"
#include "model/util/strings.hpp"

namespace sjp {

Records::Records(const GeneralSettings& general, Calendar& calendar, LatestStatus& latest,
                 bool prints_notices)
    : calendar_(calendar),
      latest_(latest),
      prints_notices_(prints_notices),
      logs_(general.log_file, general.text_log),
      database_(general.database, general.keep_days,
                [this](const std::string& text) { add_own({.is_warning = true, .text = text}); }) {}

void Records::append(std::span<const Event> events) {
  const std::scoped_lock lock(mutex_);
  log(events);
  database_.append(events);
  store_own();
}

Recovery Records::recover() {
  const std::scoped_lock lock(mutex_);
  return database_.recover();
}

void Records::note(const Notice& notice) {
  const std::scoped_lock lock(mutex_);
  add_own(notice);
  store_own();
}

void Records::set_keep_days(std::int32_t keep_days) {
  const std::scoped_lock lock(mutex_);
  database_.set_keep_days(keep_days);
}

void Records::add_own(const Notice& notice) {
  constexpr std::size_t max_unstored = 100;
  const Event event{.at = calendar_.now(), .what = notice};
  log({&event, 1});
  if (notice.is_warning) latest_.add_warning(event);
  if (unstored_.size() < max_unstored) unstored_.push_back(event);
}

void Records::store_own() {
  if (unstored_.empty()) return;
  std::vector<Event> batch = std::exchange(unstored_, {});
  try {
    database_.append(batch);
  } catch (const Error&) {
    unstored_ = std::move(batch);
  }
}

void Records::log(std::span<const Event> events) {
  for (const Event& event : events) {
    const auto* const notice = std::get_if<Notice>(&event.what);
    if (notice == nullptr || !prints_notices_) continue;
    if (notice->is_warning) {
      print_warning(notice->text);
    } else {
      std::cerr << printable(notice->text) + "\n";
    }
  }
  try {
    logs_.write(events);
    latest_.set_problem(Part::logs, "", 0);
  } catch (const Error& error) {
    latest_.set_problem(Part::logs, error.what(), calendar_.now());
  }
}

}  // namespace sjp
