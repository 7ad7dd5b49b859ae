#include <fmt/core.h>

#include <ctime>
#include <iostream>
#include <nlohmann/json.hpp>
#include <numeric>

#include "apps/sjpctl/commands.hpp"
#include "apps/sjpctl/effect.hpp"
#include "apps/sjpctl/printing.hpp"
#include "io/journal/reader.hpp"
#include "io/terminal/causes_table.hpp"
#include "io/terminal/program.hpp"
#include "io/traces/sacct.hpp"
#include "io/traces/slurm_commands.hpp"
#include "io/traces/table/row_notes.hpp"
#include "model/study/demand_fit.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

/// Results show local time, as Slurm's commands do, so a time without a zone is local too.
Time local_moment(const std::string& text, Time now) {
  const auto offset_s = [](std::time_t at) {
    std::tm parts{};
    localtime_r(&at, &parts);
    return parts.tm_gmtoff;
  };
  if (!parse_stamp(text)) return parse_moment(text, now + offset_s(now)) - offset_s(now);
  const Time as_utc = parse_moment(text, now);
  const bool lacks_zone = parse_stamp(text + "T00:00Z") || parse_stamp(text + "Z");
  return lacks_zone ? as_utc - offset_s(as_utc - offset_s(as_utc)) : as_utc;
}

TimeRange period_of(const Invocation& invocation, Time now, Time default_since) {
  const TimeRange period{
      .since = invocation.since.empty() ? default_since : local_moment(invocation.since, now),
      .until = invocation.until.empty() ? now + 1 : local_moment(invocation.until, now)};
  if (period.since >= period.until) throw UsageError("--since must be before --until, and past");
  return period;
}

Json figures_of(const Summary& summary) {
  const std::vector<Seconds>& waits = summary.waits_s;
  const auto quantile = [&](std::size_t percent) {
    return waits.empty() ? Json() : Json(waits[(waits.size() * percent + 99) / 100 - 1]);
  };
  const auto ratio = [](double part, double whole) {
    return whole > 0 ? Json(part / whole) : Json();
  };
  const Seconds total_s = std::accumulate(waits.begin(), waits.end(), Seconds{0});
  return {{"watched_s", std::llround(summary.watched_hours * hour_s)},
          {"jobs_started", waits.size()},
          {"mean_wait_s", waits.empty() ? Json() : Json(total_s / std::ssize(waits))},
          {"median_wait_s", quantile(50)},
          {"p95_wait_s", quantile(95)},
          {"max_wait_s", quantile(100)},
          {"cpu_use_share", ratio(summary.allocated_cpu_hours, summary.cpu_hours)},
          {"stranded_cpu_hours", summary.stranded_cpu_hours},
          {"stranded_share", ratio(summary.stranded_cpu_hours, summary.cpu_hours)}};
}

/// As `sjpsim why` has it.
Json why_of(const Summary& summary) {
  Json why = {{"total_wait_s", summary.wait_s.total()},
              {"total_idle_cpu_hours", summary.idle_cpu_hours.total()},
              {"total_idle_gpu_hours", summary.idle_gpu_hours.total()}};
  for (const CauseInfo& info : all_causes) {
    if (info.cause != Cause::no_demand) why["wait_s"][info.name] = summary.wait_s[info.cause];
    why["idle_cpu_hours"][info.name] = summary.idle_cpu_hours[info.cause];
    why["idle_gpu_hours"][info.name] = summary.idle_gpu_hours[info.cause];
  }
  return why;
}

Json report_of(const JournalReader& journal, TimeRange period) {
  const Summary summary = journal.summary(period);
  const Summary before = journal.summary({2 * period.since - period.until, period.since});
  Json actions = Json::array();
  for (const auto& [what, count] : summary.entries) {
    if (what.first == "notice" || what.first == to_string(ChangeKind::touch)) continue;
    actions.push_back({{"kind", what.first}, {"outcome", what.second}, {"count", count}});
  }
  Json coverage = Json::object();
  for (const auto& [outcome, covered] : summary.coverage)
    coverage[outcome] = {{"jobs", std::llround(covered.jobs)}, {"cpu_hours", covered.cpu_hours}};
  return {{"since_at", period.since},
          {"until_at", period.until},
          {"actions", actions},
          {"declines", summary.declines},
          {"would_differ", summary.would_differ},
          {"figures", figures_of(summary)},
          {"figures_before", before.watched_hours > 0 ? figures_of(before) : Json()},
          {"coverage", coverage},
          {"why", why_of(summary)}};
}

std::string action_text(const std::string& kind, const std::string& outcome) {
  static const std::map<std::string, std::string> phrases = {
      {"placed", "given partitions"},
      {"pinned", "given partitions and a node"},
      {"declined", "left to the site's rule"},
      {"move", "moved while they waited"},
      {"widen", "widened after a long wait"},
      {"flex", "given a loan"},
      {"unflex", "given their own QOS back"},
      {"release", "released from a pin"},
      {"undo", "given their own partitions back"},
      {"raise_caps", "raisings of a QOS's caps"},
      {"lower_caps", "lowerings of a QOS's caps"}};
  const auto phrase = [](const std::string& key) {
    return phrases.contains(key) ? phrases.at(key) : key;
  };
  if (kind == "placement") return phrase(outcome);
  if (kind == "observation") return "would have been " + phrase(outcome);
  return phrase(kind) + (outcome == to_string(Outcome::applied) ? "" : " (" + outcome + ")");
}

void print_actions(const Json& report) {
  const auto print_count = [](const Json& count, const std::string& text) {
    print_line(fmt::format("  {:>9}  {}", shown("", count), text));
  };
  print_heading("What sjp did with jobs");
  if (report.at("actions").empty()) print_line("  Nothing.");
  for (const Json& row : report.at("actions")) {
    print_count(row.at("count"), action_text(row.at("kind"), row.at("outcome")));
  }
  if (report.at("would_differ") > 0) {
    print_count(report.at("would_differ"), "would have had a partition that they did not have");
  }
  if (!report.at("declines").empty()) print_heading("Why jobs were left to the site's rule");
  for (const auto& [reason, count] : report.at("declines").items()) print_count(count, reason);
}

void print_coverage(const Json& coverage) {
  double all_hours = 0;
  for (const Json& covered : coverage) all_hours += covered.at("cpu_hours").get<double>();
  if (all_hours == 0) return;
  TextTable table({{"outcome", "AT SUBMISSION"}, {"jobs"}, {"cpu_hours", "CPU-HOURS"}, {"share"}});
  for (const auto& [outcome, covered] : coverage.items()) {
    const double hours = covered.at("cpu_hours");
    table.add_row(
        {outcome, covered.at("jobs").get<std::int64_t>(),
         Cell(hours).shown_as(fmt::format("{:.1f}", hours)),
         Cell(hours / all_hours).shown_as(fmt::format("{:.0f}%", 100 * hours / all_hours))});
  }
  print_heading("How much of the work sjp placed");
  table.print_aligned(std::cout);
}

void print_why(const Json& why) {
  ByCause wait_s;
  IdleByCause idle_hours;
  for (const CauseInfo& info : all_causes) {
    wait_s[info.cause] = why.at("wait_s").value(info.name, 0.0);
    idle_hours.cpus[info.cause] = why.at("idle_cpu_hours").at(info.name);
    idle_hours.gpus[info.cause] = why.at("idle_gpu_hours").at(info.name);
  }
  const TextTable table = causes_table(wait_s, idle_hours);
  if (table.empty()) return;
  print_heading(idle_hours.gpus.total() > 0 ? "Why jobs waited, and why CPUs and GPUs were idle"
                                            : "Why jobs waited, and why CPUs were idle");
  table.print_aligned(std::cout);
}

void print_figures(const Json& report) {
  const Json& before = report.at("figures_before");
  std::vector<Column> columns = {{"figure"}, {"period", "THIS PERIOD"}};
  if (!before.is_null()) columns.push_back({"before", "THE ONE BEFORE"});
  TextTable table(columns);
  for (const auto& [key, label] : {std::pair("watched_s", "time watched"),
                                   {"jobs_started", "jobs started"},
                                   {"mean_wait_s", "mean wait"},
                                   {"median_wait_s", "median wait"},
                                   {"p95_wait_s", "p95 wait"},
                                   {"max_wait_s", "longest wait"},
                                   {"cpu_use_share", "CPUs allocated"},
                                   {"stranded_cpu_hours", "CPU-hours stranded while jobs waited"},
                                   {"stranded_share", "  as a share of all"}}) {
    table.add_row({label, shown_field(report.at("figures"), key),
                   before.is_null() ? "" : shown_field(before, key)});
  }
  print_heading("What followed");
  table.print_aligned(std::cout);
}

Trace trace_to_fit(const Invocation& invocation, TimeRange period) {
  if (!invocation.sacct.empty()) {
    return read_sacct(invocation.sacct, {.format = invocation.sacct_format, .needs_limits = false});
  }
  if (!invocation.journal.empty() || invocation.demo) {
    return JournalReader(find_journal(invocation).path).trace();
  }
  if (invocation.since.empty()) throw UsageError("fit needs --since, such as --since 30d");
  try {
    return read_accounting({.since = period.since, .until = period.until});
  } catch (const Error& error) {
    print_warning(std::string(error.what()) + "; reading sjp's journal instead");
    return JournalReader(find_journal(invocation).path).trace();
  }
}

}  // namespace

int run_log(const Invocation& invocation) {
  if (invocation.lines < 0) throw UsageError("--lines must not be negative");
  EntryFilter filter{.limit = invocation.lines == 0 ? never : invocation.lines};
  if (!invocation.arguments.empty()) filter.job = control::job_named(invocation.arguments[0]);
  const JournalPlace place = find_journal(invocation);
  filter.period = period_of(invocation, place.now, 0);
  Json rows = Json::array();
  for (const Entry& entry : JournalReader(place.path).entries(filter)) {
    rows.push_back(Json::parse(json_log_line(entry)));
  }
  print_rows(rows, invocation.format, {"at", "job", "kind", "outcome", "text"});
  return 0;
}

int run_report(const Invocation& invocation) {
  const JournalPlace place = find_journal(invocation);
  const Time end = invocation.until.empty() ? place.now : local_moment(invocation.until, place.now);
  const TimeRange period = period_of(invocation, place.now, end - 7 * day_s);
  Json report = report_of(JournalReader(place.path), period);
  report.update(replayed_effect(invocation, place, period));
  if (!invocation.for_people()) {
    print_document(report, invocation.format);
    return 0;
  }
  print_line("From " + shown_field(report, "since_at") + " to " + shown_field(report, "until_at"));
  print_actions(report);
  print_coverage(report.at("coverage"));
  print_figures(report);
  print_why(report.at("why"));
  print_heading("Did it help?");
  for (const std::string sentence : report.at("effect_text")) print_line("  " + sentence);
  return 0;
}

int run_fit(const Invocation& invocation) {
  const Time now = invocation.demo ? find_journal(invocation).now : std::time(nullptr);
  const TimeRange period = period_of(invocation, now, 0);
  const Trace trace = trace_to_fit(invocation, period);
  for (const std::string& line : row_notes(trace)) print_warning(line);
  const DemandFit fit =
      fit_demand(trace, period.since, invocation.until.empty() ? never : period.until);
  if (invocation.for_people()) {
    std::cout << policy_block(fit);
    return 0;
  }
  Json demand = Json::array();
  for (const DemandPoint& point : fit.demand) {
    demand.push_back({{"mb_per_cpu", point.mb_per_cpu}, {"weight", point.weight}});
  }
  print_document({{"jobs", fit.jobs},
                  {"cpu_hours", fit.cpu_hours},
                  {"demand_median", fit.demand_median},
                  {"demand", demand}},
                 invocation.format);
  return 0;
}

}  // namespace sjp
