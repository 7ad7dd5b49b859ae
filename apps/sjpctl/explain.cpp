#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "apps/sjpctl/commands.hpp"
#include "apps/sjpctl/printing.hpp"
#include "io/answer/answer_json.hpp"
#include "io/journal/entry.hpp"
#include "io/terminal/program.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// The words of a job script's `#SBATCH` lines; nothing if the file is no script.
std::optional<Names> directives_in(const std::string& path) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(path, unreadable)) return std::nullopt;
  std::ifstream script(path);
  if (script.get() != '#' || script.get() != '!') return std::nullopt;
  Names words;
  std::string line;
  std::getline(script, line);
  while (std::getline(script, line) && (trim(line).empty() || trim(line).starts_with('#'))) {
    std::istringstream rest(line);
    std::string word;
    if (!(rest >> word) || word != "#SBATCH") continue;
    while (rest >> std::quoted(word) && !word.starts_with('#')) {
      // As in --job-name="two words".
      for (std::string more; std::ranges::count(word, '"') % 2 == 1 && rest >> more;) word += more;
      std::erase_if(word, [](char letter) { return letter == '"' || letter == '\''; });
      words.push_back(word);
    }
  }
  return words;
}

/// As for sbatch, the command line overrides the script, whose own arguments follow its name.
Names with_directives(const Names& arguments) {
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    if (word != arguments.begin() && *std::prev(word) == "--wrap") continue;
    if (std::optional<Names> flags = directives_in(*word)) {
      flags->insert(flags->end(), arguments.begin(), word);
      return *flags;
    }
  }
  return arguments;
}

void print_decision(const Json& decision) {
  print_line(shown_field(decision, "verdict"), Style::good);
  if (!decision.at("caveat").is_null()) print_line(shown_field(decision, "caveat"), Style::caution);
  if (decision.value("outlook", Json()).is_string()) print_line(shown_field(decision, "outlook"));
  for (const std::string& note : decision.value("notes", Names{})) print_line(note, Style::caution);
  int number = 0;
  for (const Json& step : decision.at("steps")) {
    print_line("  " + std::to_string(++number) + ". " + step.get<std::string>());
  }
  for (const char* const key : {"candidate_partitions", "candidate_nodes"}) {
    if (decision.at(key).empty()) continue;
    print_line("");
    Json rows = decision.at(key);
    const auto is_kept = [](const Json& row) { return row.value("kept", false); };
    if (std::ranges::none_of(rows, is_kept)) {
      for (Json& row : rows) row.erase("kept");
    }
    print_rows(rows, OutputFormat::aligned);
  }
  if (decision.at("room").get<bool>()) {
    print_line("");
    print_line("LOSS is the usable free space, in CPUs, that a job takes away. Less is better.",
               Style::dim);
  }
}

std::string summary_of(const Json& job) {
  Names parts = {counted(job.at("cpus"), "CPU") + " and " + shown_field(job, "mem_mb")};
  for (const char* const key : {"user", "account"}) {
    if (job.at(key).is_string() && !shown_field(job, key).empty()) {
      parts.push_back(std::string(key) + " " + shown_field(job, key));
    }
  }
  std::string state = job.at("state");
  if (state == "pending") {
    state += " in " + shown_field(job, "partitions") + " (" + shown_field(job, "reason") + ")";
  } else if (!shown_field(job, "nodes").empty()) {
    state += (state == "running" ? " on " : "; it ran on ") + shown_field(job, "nodes");
  }
  return "Job " + shown_field(job, "job") + ": " + join(parts, ", ") + "; " + state;
}

}  // namespace

int run_place(const Invocation& invocation) {
  const Json decision = ask(invocation, {"place", with_directives(invocation.arguments)});
  if (invocation.for_people()) {
    print_decision(decision);
  } else {
    print_document(decision, invocation.format);
  }
  return 0;
}

int run_explain(const Invocation& invocation) {
  const Json job = ask(invocation);
  for (const std::string& warning : job.value("warnings", Names{})) print_warning(warning);
  if (!invocation.for_people()) {
    print_document(job, invocation.format);
    return 0;
  }
  print_line(summary_of(job), Style::bold);
  if (job.value("outlook", Json()).is_string()) print_line(job.at("outlook").get<std::string>());
  for (const Json& sentence : job.at("story")) print_line(sentence.get<std::string>());
  for (const std::string& note : job.value("notes", Names{})) print_line(note, Style::caution);
  if (!job.value("spans", Json::array()).empty()) {
    print_heading("Its wait");
    spans_table(job, OutputFormat::aligned, local_time_text).print_aligned(std::cout);
  }
  if (!job.at("history").empty()) print_heading("History");
  for (const Json& line : job.at("history")) {
    print_line("  " + shown_field(line, "at") + "  " + shown_field(line, "event"));
  }
  if (!job.at("now").is_null()) {
    print_heading("If it were submitted now");
    print_decision(job.at("now"));
  }
  return 0;
}

}  // namespace sjp
