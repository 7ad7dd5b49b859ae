// sjpsim why
#include <iostream>
#include <nlohmann/json.hpp>

#include "apps/sjpsim/commands.hpp"
#include "apps/sjpsim/tables.hpp"
#include "io/report/advice_json.hpp"
#include "io/terminal/causes_table.hpp"
#include "model/study/why_text.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr std::size_t most_behind = 5;
constexpr std::size_t most_inferred = 3;

void print_behind(const Why& why) {
  TextTable table({{"", "cause"}, {"", "of the waiting"}, {"", "behind it"}});
  std::size_t rows = 0;
  for (const auto& [text, wait_s] : ranked(why.behind)) {
    const double share = wait_s.total() / why.wait_s.total();
    if (share >= 0.005 && rows++ < most_behind)
      table.add_row({info_of(wait_s.largest()).name, share_cell(share), text});
  }
  if (!table.empty()) table.print_aligned(std::cout << '\n');
}

void print_inferred(const Why& why) {
  if (why.inferred.empty()) return;
  std::cout << "\nInferred from the record, each with the line that would state it:\n";
  for (const Inference& one :
       std::span(why.inferred).first(std::min(why.inferred.size(), most_inferred))) {
    const std::string share = share_text(one.wait_s / why.wait_s.total());
    print_wrapped(
        "  " + one.what + (one.wait_s > 0 ? " That is " + share + " of the waiting." : ""), "  ");
    std::cout << "    " << one.file << (one.columns.empty() ? "" : ", as " + one.columns) << ": "
              << printable(one.line) << '\n';
  }
  if (why.inferred.size() > most_inferred)
    std::cout << "  --json has " << why.inferred.size() - most_inferred << " more.\n";
}

void print_who_waits_most(const Why& why) {
  TextTable table({{"", "the most waiting"}, {"", "of the waiting"}, {"", "its first cause"}});
  for (const Grouping grouping :
       {Grouping::partition, Grouping::qos, Grouping::account, Grouping::user, Grouping::day}) {
    const auto rows = ranked(why.by.at(std::string(to_string(grouping))));
    if (rows.size() < 2) continue;
    const auto& [name, wait_s] = rows.front();
    const Cause first = wait_s.largest();
    table.add_row({(name.starts_with("day ") ? "" : std::string(to_string(grouping)) + " ") + name,
                   share_cell(wait_s.total() / why.wait_s.total()),
                   std::string(info_of(first).name) + ", " + share_text(wait_s.share_of(first))});
  }
  if (!table.empty()) table.print_aligned(std::cout << '\n');
}

void print_causes_by(const Why& why, Grouping grouping) {
  const std::vector<CauseInfo> causes = ranked(why.wait_s);
  std::vector<Column> columns = {{"", std::string(to_string(grouping))}, {"", "hours waited"}};
  for (const CauseInfo& info : causes) columns.push_back({"", std::string(info.name)});
  TextTable table(columns);
  auto rows = ranked(why.by.at(std::string(to_string(grouping))));
  if (grouping == Grouping::day)
    std::ranges::sort(rows, {},
                      [](const auto& row) { return std::pair(row.first.size(), row.first); });
  for (const auto& [name, wait_s] : rows) {
    std::vector<Cell> cells = {name, figure_cell({wait_s.total() / hour_s}, Unit::count)};
    for (const CauseInfo& info : causes) cells.push_back(share_cell(wait_s.share_of(info.cause)));
    table.add_row(cells);
  }
  table.print_aligned(std::cout << '\n');
}

void print_why(const Study& study, const std::vector<Grouping>& by, const std::string& of_replay) {
  std::cout << printable(study.headline()) << '\n';
  if (!of_replay.empty() && !study.synthetic)
    std::cout << "This explains a replay and not the record, since " << printable(of_replay)
              << ".\n";
  for (const RunResult& run : study.runs) {
    const Why why = run.why();
    if (study.runs.size() > 1) std::cout << "\nWith " << printable(run.label) << ":\n";
    print_paragraph(why_sentences(run));
    causes_table(why.wait_s, {why.idle_cpu_hours, why.idle_gpu_hours}, why.is_about_gpus())
        .print_aligned(std::cout << '\n');
    if (why.wait_s.total() > 0) {
      print_behind(why);
      if (by.empty()) print_who_waits_most(why);
      for (const Grouping grouping : by) print_causes_by(why, grouping);
    }
    print_inferred(why);
    if (const Names basis = basis_sentences(why); !basis.empty()) print_paragraph(basis);
  }
  print_unschedulable(study);
  if (by.empty() && study.runs.front().mean(&Metrics::mean_wait_s) > 0)
    print_paragraph({"--by user, account, qos, partition or day lists them all.",
                     "sjpsim advise looks for a cure."});
}

void print_why_parsable(const Study& study, const std::vector<Grouping>& by) {
  const std::vector<Column> overall = {{"label"},          {"cause"},          {"wait_s"},
                                       {"idle_cpu_hours"}, {"idle_gpu_hours"}, {"of"}};
  const std::vector<Column> grouped = {{"label"}, {"by"}, {"name"}, {"cause"}, {"wait_s"}};
  TextTable table(by.empty() ? overall : grouped);
  for (const RunResult& run : study.runs) {
    Why why = run.why();
    for (const CauseInfo& info : std::span(all_causes).first(by.empty() ? all_causes.size() : 0))
      table.add_row({run.label, info.name, why.wait_s[info.cause], why.idle_cpu_hours[info.cause],
                     why.idle_gpu_hours[info.cause], run.is_record ? "record" : "replay"});
    for (const Grouping grouping : by) {
      for (const auto& [name, wait_s] : ranked(why.by[std::string(to_string(grouping))])) {
        for (const CauseInfo& info : ranked(wait_s))
          table.add_row({run.label, to_string(grouping), name, info.name, wait_s[info.cause]});
      }
    }
  }
  table.print_parsable(std::cout);
}

void print_causes(Study& study, const Flags& flags, const LoadedInputs& loaded) {
  study.verdict = why_sentences(study.runs.front());
  if (flags.format == OutputFormat::json) {
    Json json = study_json(study);
    json["why"] = why_json(study.runs.front());
    for (std::size_t at = 1; at < study.runs.size(); ++at)
      json["runs"][at]["why"] = why_json(study.runs[at]);
    std::cout << json_text(std::move(json)) << '\n';
  } else if (flags.format == OutputFormat::parsable2) {
    print_why_parsable(study, flags.by);
  } else {
    print_why(study, flags.by, loaded.why_of_replay);
  }
}

}  // namespace

void run_why(const Flags& flags) { compare(flags, print_causes); }

}  // namespace sjp
