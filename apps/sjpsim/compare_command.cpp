// sjpsim without a command: one run, or several side by side.
#include <iostream>
#include <nlohmann/json.hpp>

#include "apps/sjpsim/commands.hpp"
#include "apps/sjpsim/comparison.hpp"
#include "apps/sjpsim/tables.hpp"
#include "io/report/study_json.hpp"
#include "model/study/summary_text.hpp"

namespace sjp {
namespace {

void print(const Study& study, const Flags& flags) {
  if (flags.format == OutputFormat::json) {
    std::cout << json_text(study_json(study)) << '\n';
  } else if (flags.format == OutputFormat::parsable2) {
    print_parsable(study, flags.by);
  } else {
    print_figures(study);
    for (const Grouping grouping : flags.by) print_waits_by(study, grouping);
    print_paragraph(study.verdict);
  }
}

}  // namespace

void run_compare(const Flags& flags) {
  Comparison comparison(flags);
  comparison.study.verdict = verdict(comparison.study.runs);
  print(comparison.study, flags);
  comparison.write_report();
}

}  // namespace sjp
