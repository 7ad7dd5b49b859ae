#include <cstdlib>
#include <iostream>
#include <sstream>

#include "io/terminal/command.hpp"
#include "io/terminal/csv.hpp"
#include "io/terminal/program.hpp"
#include "io/terminal/text_table.hpp"
#include "tests/support/refusal.hpp"

using namespace sjp;

namespace {

std::string printed(void (TextTable::*print)(std::ostream&) const) {
  TextTable table({{"name"}, {"wait_s", "WAIT"}, {"nodes"}});
  table.add_row({"é|\033[2J", Cell(90.5).shown_as("2 min"), "a,b"});
  table.add_row({"x", 7});
  std::ostringstream out;
  (table.*print)(out);
  return out.str();
}

/// The exit status, then what went to standard error.
std::string outcome_of(const std::function<int()>& body) {
  setenv("NO_COLOR", "1", 1);
  const std::ostringstream err;
  std::streambuf* const usual = std::cerr.rdbuf(err.rdbuf());
  const int status = run_main("sjpx", body);
  std::cerr.rdbuf(usual);
  return std::to_string(status) + " " + err.str();
}

}  // namespace

BOOST_AUTO_TEST_CASE(one_table_prints_for_people_and_for_scripts) {
  BOOST_TEST(printed(&TextTable::print_aligned) ==
             "NAME        WAIT  NODES\n"
             "é|\\x1b[2J  2 min  a,b\n"
             "x              7  -\n");
  BOOST_TEST(printed(&TextTable::print_parsable) ==
             "name|wait_s|nodes\né\\x7c\\x1b[2J|90.5|a,b\nx|7|\n");
}

BOOST_AUTO_TEST_CASE(a_csv_cell_is_never_a_formula) {
  BOOST_TEST(csv_cell("plain") == "plain");
  BOOST_TEST(csv_cell(" =1+1") == "' =1+1");
  BOOST_TEST(csv_cell("@SUM(1,\"2\")") == "\"'@SUM(1,\"\"2\"\")\"");
  BOOST_TEST(csv_cell("a;=1\n") == "\"a;=1\\x0a\"");
}

BOOST_AUTO_TEST_CASE(an_error_becomes_one_line_and_a_status) {
  BOOST_TEST(outcome_of([] { return 0; }) == "0 ");
  BOOST_TEST(outcome_of([]() -> int { throw Error("no\nfile"); }) == "1 sjpx: no\\x0afile\n");
  BOOST_TEST(outcome_of([]() -> int { throw UsageError("no flag"); }) == "2 sjpx: no flag\n");
}

BOOST_AUTO_TEST_CASE(a_command_gets_its_words_and_environment_without_a_shell) {
  setenv("SJP_TEST_UNSET", "set", 1);
  const CommandOutcome result = run_command(
      {"sh", "-c", R"(echo "$0 $SJP_TEST_SET$SJP_TEST_UNSET"; echo oh >&2; exit 3)", "$HOME;"},
      {.environment = {"SJP_TEST_SET=a=b", "SJP_TEST_UNSET"}});
  BOOST_TEST((result.status == 3 && result.out == "$HOME; a=b\n" && result.err == "oh\n"));
  BOOST_TEST(command_output({"sh", "-c", "head -c 300000 /dev/zero >&2; echo done"}) == "done\n");
  SJP_REFUSES(command_output({"sleep", "600"}, {.timeout_s = 1}), "sleep did not finish in 1 s");
}

BOOST_AUTO_TEST_CASE(a_command_has_no_input_and_keeps_empty_words) {
  BOOST_TEST(command_output({"sh", "-c", R"(cat; printf '[%s]' "$@")", "sh", "", "a \"b\""}) ==
             "[][a \"b\"]");
}

BOOST_AUTO_TEST_CASE(a_command_that_fails_names_the_cause) {
  SJP_REFUSES(command_output({"sjp-absent"}), "cannot run sjp-absent: it is not on the PATH");
  SJP_REFUSES(command_output({"sh", "-c", "echo a >&2; echo b >&2; exit 1"}), "sh failed: b");
  SJP_REFUSES(command_output({"sh", "-c", "kill -9 $$"}), "sh failed: status 137");
}
