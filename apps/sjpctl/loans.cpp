#include <iostream>
#include <nlohmann/json.hpp>

#include "apps/sjpctl/commands.hpp"
#include "apps/sjpctl/printing.hpp"

namespace sjp {

int run_loans(const Invocation& invocation) {
  const Json answer = ask(invocation);
  if (!invocation.for_people()) {
    print_document(answer, invocation.format);
    return 0;
  }
  if (answer.contains("script")) {
    std::cout << answer.at("script").get<std::string>();
    return 0;
  }
  if (!answer.at("lending").get<bool>()) print_line("Lending is off.", Style::caution);
  if (!answer.at("problem").is_null())
    print_fact("Problem", shown_field(answer, "problem") + "; see sjpctl loans setup", Style::bad);
  if (answer.at("loans").empty()) {
    print_line("No job is on loan.");
  } else {
    print_rows(answer.at("loans"), invocation.format,
               {"job", "user", "account", "qos", "partitions", "state", "cpus", "mem_mb", "gpus",
                "until_at"});
  }
  if (!answer.at("refused").empty()) {
    print_heading("Capped jobs without a loan");
    print_rows(answer.at("refused"), invocation.format);
  }
  return 0;
}

}  // namespace sjp
