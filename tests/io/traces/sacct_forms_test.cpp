// The ways in which sacct's output gets saved, and what users' own text does to it.
#include <algorithm>
#include <random>

#include "model/util/time_format.hpp"
#include "tests/io/traces/rows.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

using Rows = std::vector<Names>;

/// A header and random jobs, with the columns in a random order.
Rows draw_table(std::mt19937& random, const std::function<std::string()>& draw_text) {
  Rows rows = {{"JobID", "JobName", "User", "Account", "Submit", "Elapsed", "Timelimit", "State",
                "NNodes", "ReqCPUS", "ReqTRES", "Comment"}};
  for (int id = 1; id <= 12; ++id) {
    const auto number = [&](unsigned bound) { return std::to_string(1 + random() % bound); };
    const std::string nodes = number(4);
    const std::string cpus = nodes + "0";
    rows.push_back({std::to_string(id), draw_text(), "u" + number(9), "a" + number(9),
                    stamp_text(1709287200 + id * minute_s),
                    slurm_duration_text(static_cast<Seconds>(1 + random() % 3600)),
                    number(5) + "-00:00:00", id % 2 == 0 ? "COMPLETED" : "CANCELLED by 12", nodes,
                    cpus, join({"cpu=" + cpus, "mem=" + number(99) + "G", "node=" + nodes}),
                    draw_text()});
  }
  const std::mt19937 order(random());
  for (Names& row : rows) std::ranges::shuffle(row, std::mt19937(order));
  return rows;
}

std::string written(const Rows& rows, const std::string& delimiter, const std::string& end = "\n") {
  std::string text;
  for (const Names& row : rows) text += join(row, delimiter) + end;
  return text;
}

Rows transformed(Rows rows, const std::function<std::string(const std::string&)>& change) {
  for (Names& row : rows) std::ranges::transform(row, row.begin(), change);
  return rows;
}

std::string in_quotes(const std::string& value) {
  std::string cell = "\"";
  for (const char letter : value) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + "\"";
}

std::string fixed_width(Rows rows) {
  constexpr std::size_t width = 30;
  rows.insert(rows.begin() + 1, Names(rows[0].size(), std::string(width, '-')));
  return written(
      transformed(rows,
                  [](const auto& value) { return std::string(width - value.size(), ' ') + value; }),
      " ", " \n");
}

Names jobs_of(const Trace& trace) {
  Names jobs;
  for (const TraceJob& job : trace.jobs) {
    jobs.push_back(join({to_string(job.id), trace.text(job.user), trace.text(job.account),
                         stamp_text(job.submit_at), std::to_string(job.run_s),
                         std::to_string(job.limit_s), std::to_string(job.nodes),
                         std::to_string(job.asked.cpus), std::to_string(job.asked.mem_mb)}));
  }
  return jobs;
}

Trace with_header(const std::string& rows) {
  return parse_sacct(
      "JobID|JobName|Account|Submit|Elapsed|Timelimit|Comment|Constraints|ReqTRES\n" + rows);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(sacct_forms)

BOOST_AUTO_TEST_CASE(every_way_of_saving_a_table_gives_the_same_jobs) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    const Rows rows =
        draw_table(random, [&] { return Names{"", "run", "a b", "\xe9\xff"}[random() % 4]; });
    const std::string plain = written(rows, "|");
    Rows second_half = rows;
    second_half.erase(second_half.begin() + 1, second_half.begin() + 7);
    for (Names& row : second_half) std::ranges::reverse(row);
    const std::vector<std::pair<const char*, std::string>> forms = {
        {"-p", written(rows, "|", "|\n")},
        {"two letters", written(rows, "|#")},
        {"tabs", written(rows, "\t")},
        {"semicolons", "sep=;\r\nJobs of March;;;\r\n;;;\r\n" + written(rows, ";", ";;\r\n")},
        {"CSV", "\xef\xbb\xbf" + written(transformed(rows, in_quotes), ",", "\r\n")},
        {"CSV with blanks", written(transformed(rows, in_quotes), " , ")},
        {"fixed width", fixed_width(rows)},
        {"lower case", written(transformed(rows, lower_case), " | ")},
        {"pasted", "$ sacct -P -o " + join(rows[0]) + "\n\n" + plain + "\n"},
        {"twice", plain + plain},
        {"joined", written({rows.begin(), rows.begin() + 7}, "|") + written(second_half, ";")},
        {"header last", written({rows.rbegin(), rows.rend()}, "|")}};
    const Names expected = jobs_of(parse_sacct(plain));
    BOOST_TEST_REQUIRE(expected.size() == 12U);
    for (const auto& [name, text] : forms) {
      BOOST_TEST_CONTEXT(name << ", seed " << seed) {
        BOOST_TEST(jobs_of(parse_sacct(text)) == expected);
      }
    }
    for (const char* end : {"\n", "|\n"}) {
      const std::string bare = written({rows.begin() + 1, rows.end()}, "|", end);
      BOOST_TEST_INFO_SCOPE(bare);
      BOOST_TEST(jobs_of(parse_sacct(bare, {.format = join(rows[0])})) == expected,
                 "no header, seed " << seed);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_users_text_never_shifts_a_column_unnoticed) {
  const Names pieces = {"a", "b c", "7", "|", "|", "\n", "\"", "00:01:00", ","};
  std::size_t read = 0;
  constexpr unsigned seeds = 2000;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    std::mt19937 random(seed);
    const Rows rows = draw_table(random, [&] {
      std::string text;
      if (random() % 4 != 0) return text;
      for (auto count = 1 + random() % 4; count > 0; --count)
        text += pieces[random() % pieces.size()];
      return text;
    });
    const Names truth = jobs_of(parse_sacct(written(transformed(rows, in_quotes), ",")));
    BOOST_TEST_REQUIRE(truth.size() == 12U, "seed " << seed);
    const std::string text = written(rows, "|", seed % 2 == 0 ? "\n" : "|\n");
    BOOST_TEST_INFO_SCOPE(text);
    try {
      const Trace trace = parse_sacct(text);
      BOOST_TEST(std::ssize(trace.jobs) + skipped_rows(trace) == trace.rows);
      BOOST_TEST(trace.rows >= 12, "seed " << seed);
      for (const std::string& job : jobs_of(trace))
        BOOST_TEST(contains(truth, job), job << ", seed " << seed);
      read += trace.jobs.size();
    } catch (const Error& error) {
      BOOST_TEST(mentions(error.what(), "rows cannot be read"));
    }
  }
  BOOST_TEST(read > seeds * 12 * 9 / 10);
}

BOOST_AUTO_TEST_CASE(pipes_and_newlines_are_recovered_where_the_row_is_unambiguous) {
  const Trace trace = with_header(
      "1|a|b|lab|1709287200|00:01|1:00||x|y|cpu=1\n"
      "2|two\n\nlines|lab|1709287200|00:01|1:00|||cpu=2\n"
      "3|n|lab|1709287200|00:01|1:00|a|b|c|cpu=3\n"
      "4|n|lab|1709287200\n"
      "5|n|lab|1709287200|00:01|1:00|||cpu=5\n");
  BOOST_TEST(ids_of(trace) == "1 2 5");
  BOOST_TEST(trace.text(trace.jobs[0].constraint) == "x|y");
  BOOST_TEST(mentions(row_notes(trace), "can be read in several ways (line 6)"));
  BOOST_TEST(mentions(row_notes(trace), "too few fields (line 7)"));
}

BOOST_AUTO_TEST_CASE(the_end_of_one_rows_text_is_not_taken_for_the_start_of_the_next_row) {
  // Row 2's account is `lab`, or it is `b` and its name has three lines.
  const Trace trace = parse_sacct(
      "Account|JobName|Submit|JobID|Elapsed|Timelimit|ReqTRES|Comment\n"
      "lab|n|1709287200|1|00:01|1:00|cpu=1|a\nb|c\n"
      "lab|two\nlines|1709287200|2|00:01|1:00|cpu=1|\n"
      "lab|n|1709287200|3|00:01|1:00|cpu=1|\n");
  BOOST_TEST(ids_of(trace) == "1 3");
  BOOST_TEST(mentions(row_notes(trace), "can be read in several ways"));
}

BOOST_AUTO_TEST_CASE(a_script_in_the_last_column_is_part_of_its_row) {
  const Trace trace = parse_sacct(
      "JobID|Submit|Elapsed|Timelimit|ReqTRES|SubmitLine\n"
      "1|1709287200|00:01|1:00|cpu=1|sbatch --wrap 'cd\n\n# go\nmake\nmake test'\n"
      "2|1709287200|00:01|1:00|cpu=1|sbatch --wrap 'a | b'\n");
  BOOST_TEST((ids_of(trace) == "1 2" && trace.rows == 2));
}

BOOST_AUTO_TEST_CASE(commas_without_quotes_part_one_list_from_the_next) {
  const Trace trace = parse_sacct(
      "JobID,Partition,Submit,Elapsed,Timelimit,ReqTRES,AllocTRES\n"
      "1,a,b,1709287200,00:01,1:00,cpu=2,mem=1G,node=1,cpu=4,mem=2G,node=1\n");
  BOOST_TEST(trace.text(trace.jobs.at(0).partition) == "a,b");
  BOOST_TEST((trace.jobs[0].asked == BasicTres{4, 0, 2048}));
}

BOOST_AUTO_TEST_CASE(only_a_value_that_begins_with_a_quote_is_quoted) {
  const Trace trace = parse_sacct(
      "JobID;Account;Submit;Elapsed;Timelimit;ReqTRES\n"
      "1;5\" disk;1709287200;00:01;1:00;\"cpu=2,node=1\"\n"
      "2;\"a\" b;1709287200;00:01;1:00;cpu=2,node=1\n");
  BOOST_TEST(trace.text(trace.jobs.at(0).account) == "5\" disk");
  BOOST_TEST(trace.text(trace.jobs.at(1).account) == "\"a\" b");
}

BOOST_AUTO_TEST_CASE(what_a_fixed_width_cut_off_is_said) {
  const Trace trace = parse_sacct(
      "JobID           Account     Submit    Elapsed  Timelimit NNodes ReqCPUS    ReqTRES\n"
      "------------ ---------- ---------- ---------- ---------- ------ ------- ----------\n"
      "1            physics_l+ 1709287200 10-00:05:+ 14-00:00:+      1       2 billing=2+\n"
      "12345678.ba+            1709287200   00:00:01                 1       2\n");
  BOOST_TEST((trace.jobs.at(0).limit_s == 14 * day_s && trace.jobs[0].run_s == 10 * day_s + 300));
  for (const char* note :
       {"a name is cut short", "ReqTRES is cut short", "Elapsed lost its seconds", "a job step"}) {
    BOOST_TEST(mentions(row_notes(trace), note));
  }
}

BOOST_AUTO_TEST_CASE(a_file_cut_off_within_its_last_value_loses_that_row) {
  const std::string rows =
      "1|n|lab|1709287200|00:01|1:00|||cpu=1,mem=4000M,node=1\n"
      "2|n|lab|1709287200|00:01|1:00|||cpu=1,mem=40";
  BOOST_TEST(mentions(row_notes(with_header(rows)), "the file ends within it (line 3)"));
  BOOST_TEST(ids_of(with_header(rows + "00M,node=1")) == "1 2");
}

BOOST_AUTO_TEST_SUITE_END()
