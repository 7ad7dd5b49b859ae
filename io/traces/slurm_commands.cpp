#include "io/traces/slurm_commands.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "conf/text_input.hpp"
#include "io/terminal/command.hpp"
#include "io/traces/sacct.hpp"
#include "io/traces/sacct/columns.hpp"
#include "model/util/error.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

constexpr Seconds window_s = day_s;

std::size_t position_in_format(std::string_view column) {
  const Names columns = split(sacct::full_format);
  return static_cast<std::size_t>(std::ranges::find(columns, column) - columns.begin());
}

}  // namespace

std::string slurm_output(const Names& arguments) {
  return command_output(
      arguments, {.environment = {"TZ=UTC", "LC_ALL=C", "SLURM_BITSTR_LEN=0", "SLURM_TIME_FORMAT",
                                  "SACCT_FORMAT", "SLURM_JSON", "SLURM_YAML"}});
}

AccountingWindows::AccountingWindows(Period period, OnWindow on_window)
    : period_(period), on_window_(std::move(on_window)) {
  if (period.since >= period.until) {
    throw UsageError("the period is empty: " + stamp_text(period.since) + " is not before " +
                     stamp_text(period.until));
  }
  const Time now = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
  if (period.since > now) throw UsageError(stamp_text(period.since) + " UTC is still to come");
  // To sacct, time zero means that none was given.
  period_ = {std::max<Time>(period.since, 1), std::min(period.until, now + 1)};
  windows_ = (period_.until - period_.since + window_s - 1) / window_s;
}

std::optional<std::string> AccountingWindows::next() {
  if (done_ >= windows_) return std::nullopt;
  if (done_++ < 0) return join(split(sacct::full_format), "|") + "\n";
  const Time from = period_.since + (done_ - 1) * window_s;
  const auto began = std::chrono::steady_clock::now();
  const std::string output =
      slurm_output({"sacct", "--allusers", "--allocations", "--duplicates", "--noconvert",
                    "--noheader", "--parsable2", "--starttime=" + stamp_text(from),
                    "--endtime=" + stamp_text(std::min(from + window_s, period_.until)),
                    "--format=" + std::string(sacct::full_format)});
  // Resting for as long as a call took leaves slurmdbd half of its time.
  if (done_ < windows_) std::this_thread::sleep_for(std::chrono::steady_clock::now() - began);
  if (on_window_) on_window_(done_, windows_);
  return new_rows(output);
}

std::string AccountingWindows::new_rows(std::string_view output) {
  static const std::size_t submit = position_in_format("Submit");
  std::string rows;
  Names seen;
  table::Fields lines;
  table::Fields fields;
  table::split_plain(output, "\n", lines);
  for (const std::string_view line : lines) {
    if (line.empty()) continue;
    table::split_plain(line, "|", fields);
    // A row that makes no sense is passed on, for the reader to count.
    if (const auto at = fields.size() > submit ? parse_stamp(fields[submit]) : std::nullopt) {
      if (*at < period_.since || *at >= period_.until) continue;
      seen.push_back(std::string(fields[0]).append(fields[submit]));
      if (std::ranges::binary_search(seen_, seen.back())) continue;
    }
    rows.append(line).append("\n");
  }
  std::ranges::sort(seen);
  seen_ = std::move(seen);
  return rows;
}

Trace read_accounting(Period period, const OnWindow& on_window) {
  const auto source = [windows = AccountingWindows(period, on_window), rows = std::string(),
                       given = std::size_t{0}](char* buffer, std::size_t size) mutable {
    while (given == rows.size()) {
      auto more = windows.next();
      if (!more) break;
      rows = std::move(*more);
      given = 0;
    }
    const std::size_t count = rows.copy(buffer, size, given);
    given += count;
    return count;
  };
  return read_sacct(TextInput("the accounting of that period", source), {.needs_limits = false});
}

}  // namespace sjp
