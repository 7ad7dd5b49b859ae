#include "io/traces/slurm_commands.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <chrono>
#include <ctime>
#include <random>
#include <thread>

#include "io/text/text_input.hpp"
#include "io/terminal/command.hpp"
#include "io/traces/sacct.hpp"
#include "io/traces/sacct/columns.hpp"
#include "model/slurm/tres_parse.hpp"
#include "model/util/error.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

constexpr Seconds window_s = day_s;

/// Of `sacct::full_format`, which ends with the constraint.
constexpr std::size_t submit_column = 5;
constexpr std::size_t plain_columns = 20;
static_assert(std::ranges::count(sacct::full_format, ',') + 1 == plain_columns);

/// A constraint and a name may both hold the delimiter, so the time of submission parts them.
std::string detailed_format() {
  return "MaxRSS," + std::string(sacct::full_format) + ",Submit,JobName";
}

/// Gives the rows of jobs the columns JobName and MaxRSS after JobID, and drops all other lines.
std::string with_steps_folded(std::string_view output, const std::string& salt) {
  struct Row {
    std::string id_and_name;
    std::int64_t rss_mb = 0;
    std::string_view rest;
  };
  std::vector<Row> rows;
  table::Fields lines;
  table::Fields fields;
  table::split_plain(output, "\n", lines);
  for (const std::string_view line : lines) {
    table::split_plain(line, "|", fields);
    if (fields.size() < plain_columns + 3 || !parse_stamp(fields[1 + submit_column])) continue;
    if (fields[1].find('.') != std::string_view::npos) {
      // With --noconvert, some versions print bytes without a unit.
      const bool has_unit = !fields[0].empty() && fields[0].back() > '9';
      const std::int64_t mb =
          has_unit ? parse_size_mb(fields[0]).value_or(0)
                   : divided_up(parse_number<std::int64_t>(fields[0]).value_or(0), 1 << 20);
      if (!rows.empty()) rows.back().rss_mb = std::max(rows.back().rss_mb, mb);
      continue;
    }
    const auto parting = std::ranges::find(fields.begin() + plain_columns + 1, fields.end() - 1,
                                           fields[1 + submit_column]);
    const std::string name(parting->end(), line.end());
    rows.push_back({fmt::format("{}|n{:016x}", fields[1],
                                std::hash<std::string>{}(fmt::format("{0}{1}{0}", salt, name))),
                    0,
                    {fields[2].begin(), parting->begin() - 1}});
  }
  std::string text;
  for (const auto& [start, rss_mb, rest] : rows)
    text += fmt::format("{}|{}|{}\n", start, rss_mb > 0 ? fmt::format("{}M", rss_mb) : "", rest);
  return text;
}

}  // namespace

std::string slurm_output(const Names& arguments) {
  return command_output(
      arguments, {.environment = {"TZ=UTC", "LC_ALL=C", "SLURM_BITSTR_LEN=0", "SLURM_TIME_FORMAT",
                                  "SACCT_FORMAT", "SLURM_JSON", "SLURM_YAML"}});
}

void check_period(Period period) {
  if (period.since >= period.until) {
    throw UsageError("the period is empty: " + stamp_text(period.since) + " is not before " +
                     stamp_text(period.until));
  }
  if (period.since > std::time(nullptr))
    throw UsageError(stamp_text(period.since) + " UTC is still to come");
}

Time AccountingWindows::submission_in(std::string_view row) {
  table::Fields fields;
  table::split_plain(row, "|", fields);
  return parse_stamp(fields.at(submit_column + 2)).value_or(never);
}

AccountingWindows::AccountingWindows(Period period, OnWindow on_window, Detail detail)
    : period_(period), on_window_(std::move(on_window)), detail_(detail) {
  std::random_device random;
  salt_ = fmt::format("{:x}{:x}{:x}", random(), random(), random());
  check_period(period);
  const Time now = std::time(nullptr);
  // To sacct, time zero means that none was given.
  period_ = {std::max<Time>(period.since, 1), std::min(period.until, now + 1)};
  windows_ = (period_.until - period_.since + window_s - 1) / window_s;
}

std::optional<std::string> AccountingWindows::next() {
  if (done_ >= windows_) return std::nullopt;
  const bool is_full = detail_ == Detail::full;
  if (done_++ < 0) {
    Names columns = split(sacct::full_format);
    if (is_full) columns.insert(columns.begin() + 1, {"JobName", "MaxRSS"});
    return join(columns, "|") + "\n";
  }
  const Time from = period_.since + (done_ - 1) * window_s;
  const auto began = std::chrono::steady_clock::now();
  Names command = {"sacct",
                   "--allusers",
                   "--duplicates",
                   "--noconvert",
                   "--noheader",
                   "--parsable2",
                   "--starttime=" + stamp_text(from),
                   "--endtime=" + stamp_text(std::min(from + window_s, period_.until)),
                   "--format=" + (is_full ? detailed_format() : std::string(sacct::full_format))};
  if (!is_full) command.insert(command.begin() + 2, "--allocations");
  const std::string output = slurm_output(command);
  // Resting for as long as a call took leaves slurmdbd half of its time.
  if (done_ < windows_) std::this_thread::sleep_for(std::chrono::steady_clock::now() - began);
  if (on_window_) on_window_(done_, windows_);
  return new_rows(is_full ? with_steps_folded(output, salt_) : output);
}

std::string AccountingWindows::new_rows(std::string_view output) {
  const bool is_full = detail_ == Detail::full;
  const std::size_t submit = submit_column + (is_full ? 2 : 0);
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
      if ((*at < period_.since && !is_full) || *at >= period_.until) continue;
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
  const ByteSource source = by_pieces(
      [windows = AccountingWindows(period, on_window)]() mutable { return windows.next(); });
  return read_sacct(TextInput("the accounting of that period", source), {.needs_limits = false});
}

}  // namespace sjp
