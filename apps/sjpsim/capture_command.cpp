// sjpsim capture DIR
#include <fmt/core.h>
#include <unistd.h>

#include <ctime>
#include <iostream>

#include "apps/sjpsim/commands.hpp"
#include "conf/settings_file.hpp"
#include "io/control/protocol.hpp"
#include "io/terminal/program.hpp"
#include "io/terminal/progress.hpp"
#include "io/traces/capture.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

constexpr Seconds default_period_s = 30 * day_s;

Period period_of(const Flags& flags) {
  const Time now = std::time(nullptr);
  const Time until = flags.until.empty() ? now + 1 : parse_moment(flags.until, now);
  return {flags.since.empty() ? until - default_period_s : parse_moment(flags.since, now), until};
}

Captured capture_with_progress(const Flags& flags, Period period) {
  ProgressBar bar("Reading accounting");
  return capture_site({.folder = flags.capture_folder,
                       .period = period,
                       .anonymize = flags.anonymize,
                       .on_window = [&bar](auto done, auto total) { bar.update(done, total); },
                       // They may name accounts and QOS.
                       .sjp_settings = flags.anonymize ? "" : running_settings()});
}

}  // namespace

std::string running_settings() {
  try {
    const Settings settings = load_settings("").settings;
    if (access(control::socket_path(settings.general.state_dir).c_str(), F_OK) != 0) return {};
    return "# The settings of the sjpd that ran at the time of the capture.\n" +
           settings_toml(settings);
  } catch (const Error& error) {
    print_warning(std::string(error.what()) + "; so sjp's settings are left out");
    return {};
  }
}

void run_capture(const Flags& flags) {
  const Period period = period_of(flags);
  const Captured captured = capture_with_progress(flags, period);
  for (const std::string& warning : captured.warnings) print_warning(warning);
  if (!captured.gaps.empty()) print_warning(partial_capture_text(captured.gaps));
  std::cout << fmt::format(
      "Wrote {0}: {1}, {2} and {3} submitted since {4} UTC{5}.\n"
      "To see how well the simulator matches them: sjpsim validate --site {0}\n",
      printable(flags.capture_folder), counted(captured.nodes, "node"),
      counted(captured.partitions, "partition"), counted(captured.job_rows, "job"),
      stamp_text(period.since),
      captured.earlier_rows > 0
          ? ", with " + counted(captured.earlier_rows, "earlier job") + " for a warm start"
          : "");
}

}  // namespace sjp
