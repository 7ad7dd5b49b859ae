#include "io/traces/slurm_commands.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <chrono>
#include <ctime>
#include <random>
#include <thread>
#include <utility>

#include "io/terminal/command.hpp"
#include "io/text/text_input.hpp"
#include "io/traces/captured_rows.hpp"
#include "io/traces/sacct.hpp"
#include "io/traces/sacct/columns.hpp"
#include "model/util/error.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

constexpr Seconds first_window_s = 6 * hour_s;
constexpr Seconds shortest_window_s = 5 * minute_s;
/// Of jobs and steps, in one window.
constexpr std::ptrdiff_t heavy_rows = 50'000;

}  // namespace

std::string slurm_output(const Names& arguments) {
  CommandOutcome outcome = run_command(
      arguments, {.environment = {"TZ=UTC", "LC_ALL=C", "SLURM_BITSTR_LEN=0", "SLURM_TIME_FORMAT",
                                  "SACCT_FORMAT", "SLURM_JSON", "SLURM_YAML"}});
  if (outcome.status == 0) return std::move(outcome.out);
  const std::string words = failure_text(arguments[0], outcome);
  if ((outcome.err + outcome.out).find("permission denied") != npos) throw AccessDenied(words);
  throw Error(words);
}

void check_period(Period period) {
  if (period.since >= period.until) {
    throw UsageError("the period is empty: " + stamp_text(period.since) + " is not before " +
                     stamp_text(period.until));
  }
  if (period.since > std::time(nullptr))
    throw UsageError(stamp_text(period.since) + " UTC is still to come");
}

AccountingWindows::AccountingWindows(Period period, OnWindow on_window, Detail detail,
                                     std::string cluster)
    : period_(period),
      on_window_(std::move(on_window)),
      detail_(detail),
      cluster_(std::move(cluster)),
      window_s_(first_window_s) {
  std::random_device random;
  salt_ = fmt::format("{:x}{:x}{:x}", random(), random(), random());
  check_period(period);
  const Time now = std::time(nullptr);
  // To sacct, time zero means that none was given.
  period_ = {std::max<Time>(period.since, 1), std::min(period.until, now + 1)};
  done_until_ = period_.since;
}

std::string AccountingWindows::ask_for_window() {
  const bool is_full = detail_ == Detail::full;
  while (true) {
    const Time until = std::min(done_until_ + window_s_, period_.until);
    Names command = {"sacct",
                     "--allusers",
                     cluster_.empty() ? "--local" : "--clusters=" + cluster_,
                     "--duplicates",
                     "--noconvert",
                     "--noheader",
                     "--parsable2",
                     "--starttime=" + stamp_text(done_until_),
                     "--endtime=" + stamp_text(until),
                     "--format=" + (is_full ? detailed_format() : std::string(sacct::full_format))};
    if (!is_full) command.insert(command.begin() + 2, "--allocations");
    try {
      std::string output = slurm_output(command);
      done_until_ = until;
      return output;
    } catch (const Error&) {
      // An answer that is too large ends in many ways: a refusal, a time-out, or sacct killed.
      longest_window_s_ = window_s_ = (until - done_until_) / 2;
      if (window_s_ < shortest_window_s) throw;
    }
  }
}

std::optional<std::string> AccountingWindows::next() {
  const bool is_full = detail_ == Detail::full;
  if (!std::exchange(has_header_, true)) {
    return is_full ? folded_header() : join(split(sacct::full_format), "|") + "\n";
  }
  if (done_until_ >= period_.until) return std::nullopt;
  const auto began = std::chrono::steady_clock::now();
  const std::string output = ask_for_window();
  // Resting for as long as a call took leaves slurmdbd half of its time.
  if (done_until_ < period_.until)
    std::this_thread::sleep_for(std::chrono::steady_clock::now() - began);
  if (on_window_) {
    on_window_(divided_up(done_until_ - period_.since, hour_s),
               divided_up(period_.until - period_.since, hour_s));
  }
  std::string rows = new_rows(is_full ? with_steps_folded(output, salt_) : output);
  // A shorter window does not help against jobs that are in every one.
  const std::ptrdiff_t jobs = std::max<std::ptrdiff_t>(std::ssize(seen_), 1);
  const std::ptrdiff_t fresh =
      std::ranges::count(output, '\n') * std::ranges::count(rows, '\n') / jobs;
  if (fresh > heavy_rows) window_s_ = std::max(window_s_ / 2, shortest_window_s);
  if (fresh < heavy_rows / 4) {
    // The bound eases slowly, since one heavy day says little of the next.
    longest_window_s_ = std::min(longest_window_s_ + (longest_window_s_ / 8), day_s);
    window_s_ = std::min(2 * window_s_, longest_window_s_);
  }
  return rows;
}

std::string AccountingWindows::new_rows(std::string_view output) {
  const bool is_full = detail_ == Detail::full;
  const std::size_t submit = submit_column + (is_full ? added_columns : 0);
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
      if ((*at < period_.since && detail_ == Detail::plain) || *at >= period_.until) continue;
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
