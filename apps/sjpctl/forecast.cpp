#include <nlohmann/json.hpp>

#include "apps/sjpctl/commands.hpp"
#include "apps/sjpctl/printing.hpp"
#include "io/terminal/program.hpp"
#include "model/util/format.hpp"

namespace sjp {
namespace {

constexpr std::int64_t most_rows_for_people = 40;

}  // namespace

int run_forecast(const Invocation& invocation) {
  Json forecast = ask(invocation);
  for (const std::string& warning : forecast.value("warnings", Names{})) print_warning(warning);
  Json& jobs = forecast.at("jobs");
  if (invocation.format == OutputFormat::json) {
    print_document(forecast, invocation.format);
  } else if (!invocation.for_people()) {
    // With no row to take them from, a script still gets the columns.
    const Names columns = {
        "job",           "user",  "cpus",      "mem_mb", "reason",          "priority",
        "start_at",      "in_s",  "partition", "nodes",  "likely_start_at", "early_start_at",
        "late_start_at", "cause", "must_act"};
    print_rows(jobs, invocation.format, jobs.empty() ? columns : Names{});
  } else if (jobs.empty()) {
    print_line(shown_field(forecast, "text"));
  } else {
    const std::int64_t unlisted = std::ssize(jobs) - most_rows_for_people;
    if (unlisted > 0) jobs.erase(jobs.begin() + most_rows_for_people, jobs.end());
    Names columns = {"job",          "user", "cpus", "cause", "likely_start_at", "early_start_at",
                     "late_start_at"};
    if (jobs.front().contains("likely_shift_s")) columns.emplace_back("likely_shift_s");
    print_rows(jobs, invocation.format, columns);
    if (unlisted > 0) print_line("... and " + grouped(unlisted) + " more, which --parsable2 lists");
    print_heading(shown_field(forecast, "text"));
  }
  return 0;
}

}  // namespace sjp
