// What sacct's values mean.
#include "tests/io/traces/rows.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

constexpr Time ten_o_clock = 1709287200;

/// Rows of the columns named. The needed columns that are not named get plain values.
Trace table_of(const std::string& columns, const Names& rows, const SacctOptions& options = {}) {
  const std::vector<std::pair<std::string, std::string>> plain = {
      {"JobID", "1"},          {"Account", "lab"},        {"Submit", "2024-03-01T10:00:00"},
      {"Elapsed", "00:10:00"}, {"Timelimit", "01:00:00"}, {"NNodes", "2"},
      {"ReqCPUS", "8"}};
  std::string text = columns;
  std::string rest;
  for (const auto& [name, value] : plain) {
    if (columns.find(name) != std::string::npos) continue;
    text += "|" + name;
    rest += "|" + value;
  }
  for (const std::string& row : rows) text.append("\n").append(row).append(rest);
  return parse_sacct(text + "\n", options);
}

TraceJob job_of(const std::string& columns, const std::string& row) {
  return table_of(columns, {row}).jobs.at(0);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(sacct_values)

BOOST_AUTO_TEST_CASE(memory_is_for_the_whole_job_of_two_nodes_and_eight_cpus) {
  const std::vector<std::pair<std::string, std::int64_t>> cases = {{"4Gn", 8192},
                                                                   {"4000Mc", 32000},
                                                                   {"1.50G", 1536},
                                                                   {"2T", 2097152},
                                                                   {"0?", 0},
                                                                   {"", 0},
                                                                   {"2147486648Mn", 24000},
                                                                   {"9223372036854778808Mn", 24000},
                                                                   {"2252800K", 2200}};
  for (const auto& [text, mb] : cases) {
    const TraceJob job = job_of("ReqMem", text);
    BOOST_TEST((job.asked.mem_mb == mb && !job.all_memory), text << " gave " << job.asked.mem_mb);
  }
  BOOST_TEST(job_of("ReqMem", "0n").all_memory);
  BOOST_TEST(job_of("ReqMem|ReqTRES", "2.93Gc|cpu=8,mem=24000M,node=2").asked.mem_mb == 24000);
  BOOST_TEST(job_of("ReqMem|ReqTRES", "1Gn|cpu=8,mem=1G,node=1").asked.mem_mb == 2048);
  BOOST_TEST(job_of("AllocTRES", "cpu=8,mem=3G").asked.mem_mb == 3072);
}

BOOST_AUTO_TEST_CASE(counts_and_gpus_come_from_the_most_exact_column) {
  BOOST_TEST(job_of("ReqCPUS", "1.5K").asked.cpus == 1536);
  BOOST_TEST(job_of("ReqCPUS|ReqTRES", "1.5K|cpu=1500").asked.cpus == 1500);
  BOOST_TEST(job_of("NNodes|NodeList", "|n[1-3]").nodes == 3);
  BOOST_TEST(job_of("ReqTRES", "gres/gpu:a100=4,gres/gpu=4").asked.gpus == 4);
  BOOST_TEST(job_of("ReqGRES", "gpu:v100:2").asked.gpus == 4);
}

BOOST_AUTO_TEST_CASE(a_job_is_replayed_with_what_it_held) {
  BOOST_TEST(job_of("AllocCPUS", "16").asked.cpus == 16);
  const Trace trace = table_of("AllocCPUS", {"128"});
  BOOST_TEST(trace.jobs[0].asked.cpus == 128);
  BOOST_TEST(mentions(row_notes(trace), "replayed with what it held"));
}

BOOST_AUTO_TEST_CASE(times_have_stand_ins) {
  const TraceJob raw = job_of("Submit|ElapsedRaw|TimelimitRaw", "1709287200|90|2");
  BOOST_TEST((raw.submit_at == ten_o_clock && raw.run_s == 90 && raw.limit_s == 120));
  const TraceJob job = job_of("Eligible|Start|End|Elapsed", "1709287205|1709287260|1709287290|");
  BOOST_TEST((job.eligible_at == ten_o_clock + 5 && job.recorded_start_at == ten_o_clock + 60 &&
              job.run_s == 30));
  const TraceJob unknown = job_of("Eligible|Start", "Unknown|None");
  BOOST_TEST((unknown.eligible_at == ten_o_clock && unknown.recorded_start_at == never));
}

BOOST_AUTO_TEST_CASE(the_limit_never_comes_from_the_run_time) {
  BOOST_TEST(job_of("Timelimit", "UNLIMITED").limit_s == unlimited);
  for (const char* text : {"Partition_Limit", "INVALID", ""}) {
    const TraceJob job = job_of("Timelimit", text);
    BOOST_TEST((job.limit_s == 0 && job.run_s == 600), text);
  }
  const Trace trace = table_of("Timelimit", {"00:01:30"});
  BOOST_TEST(trace.jobs[0].run_s == 90);
  BOOST_TEST(mentions(row_notes(trace), "adjusted 1 row: run time cut to the time limit (line 2)"));
}

BOOST_AUTO_TEST_CASE(only_jobs_that_started_are_kept) {
  const Trace trace = table_of(
      "JobID|State|Start|Elapsed|NodeList",
      {"1|PENDING|Unknown|00:00:00|None assigned", "2|CANCELLED by 123|None|00:00:00|None assigned",
       "3|CANCELLED by 123|1709287260|00:00:00|None assigned",
       "4|CANCELLED by 123|1709287260|00:00:00|n1", "4.batch|CANCELLED|1709287260|00:00:00|n1",
       "5|running|1709287260|00:00:07|n1"});
  BOOST_TEST(ids_of(trace) == "4 5");
  BOOST_TEST(
      mentions(row_notes(trace),
               "skipped 1 row: a job step (line 6)\nskipped 2 rows: never started (lines 3, 4)\n"
               "skipped 1 row: still pending (line 2)\nadjusted 1 row: still running"));
}

BOOST_AUTO_TEST_CASE(arrays_unfold_and_keep_their_throttle) {
  const Trace trace = table_of("JobID|State", {"7_0|COMPLETED", "7_[8-99%2]|PENDING",
                                               "7_[1,3-7:2]|COMPLETED", "8_1|FAILED"});
  BOOST_TEST(ids_of(trace) == "7_0 7_1 7_3 7_5 7_7 8_1");
  BOOST_TEST(
      (trace.jobs[0].throttle == 2 && trace.jobs[4].throttle == 2 && trace.jobs[5].throttle == 0));
  BOOST_TEST(ids_of(table_of("JobID|NodeList", {"7_[1-3]|n1"})) == "7_[1-3]");
  SJP_REFUSES(table_of("JobID", {"7_[1-4000000000]"}), "JobID cannot be read");
}

BOOST_AUTO_TEST_CASE(components_are_jobs_of_their_own) {
  const Trace trace = table_of("JobID", {"10+0", "10+0.batch", "10+1"});
  BOOST_TEST(ids_of(trace) == "10+0 10+1");
  BOOST_TEST(trace.jobs[1].id.number == 11U);
}

BOOST_AUTO_TEST_CASE(a_shared_id_is_a_repeat_or_another_run) {
  const Trace trace =
      table_of("JobID|Submit|Elapsed", {"5|1709287300|00:00:09", "5|1709287200|00:00:01",
                                        "6|1709287200|00:00:03", "5|1709287200|00:00:02"});
  BOOST_TEST(ids_of(trace) == "5 6 5#2");
  BOOST_TEST((trace.jobs[0].run_s == 2 && trace.jobs[2].id.number == 7));
  BOOST_TEST(mentions(row_notes(trace), "repeats an earlier row (line 5)"));
  const TraceJob extended =
      table_of("Elapsed|Timelimit", {"00:01:00|00:02:00", "00:05:00|00:09:00"}).jobs.at(0);
  BOOST_TEST((extended.run_s == 300 && extended.limit_s == 540));
}

BOOST_AUTO_TEST_CASE(a_spreadsheets_dates_are_read_only_when_they_are_certain) {
  for (const char* text :
       {"01.03.2024 10:00", "1-Mar-24 10:00", "Mar 1, 2024 10:00 AM", "45352.4166666667"}) {
    BOOST_TEST(job_of("Submit", text).submit_at == ten_o_clock, text);
  }
  BOOST_TEST(table_of("JobID|Submit", {"1|3/1/2024 10:00", "2|3/13/2024 1:00"}).jobs[0].submit_at ==
             ten_o_clock);
  BOOST_TEST(table_of("JobID|Submit", {"1|1/3/24 10:00", "2|13/3/24 1:00"}).jobs[0].submit_at ==
             ten_o_clock);
  SJP_REFUSES(job_of("Submit", "1/3/2024 10:00"),
              "sacct:2: \"1/3/2024 10:00\" may have the day or the month first: pass --date-order");
  BOOST_TEST(table_of("Submit", {"1/3/2024 10:00"}, {.date_order = "dmy"}).jobs[0].submit_at ==
             ten_o_clock);
  BOOST_TEST(table_of("Submit", {"3/1/2024 10:00"}, {.date_order = "mdy"}).jobs[0].submit_at ==
             ten_o_clock);
  BOOST_TEST(job_of("Submit", "1.03.24 10:00").submit_at == ten_o_clock);
  BOOST_TEST(job_of("Submit", "1-Sept-24 10:00").submit_at == ten_o_clock + 184 * day_s);
  SJP_REFUSES(job_of("Submit", "3/ 1/2024 10:00"), "may have the day or the month first");
  SJP_REFUSES(job_of("Submit", "24.3.1 10:00"), "Submit cannot be read");
  SJP_REFUSES(job_of("Submit", "2024-03-01"), "Submit cannot be read");
}

BOOST_AUTO_TEST_CASE(a_few_bad_values_are_counted_and_many_are_an_error) {
  const Trace trace = table_of("JobID|Elapsed", {"1|00:01", "2|3600", "3|00:01"});
  BOOST_TEST(mentions(row_notes(trace), "skipped 1 row: Elapsed cannot be read (line 3)"));
  SJP_REFUSES(table_of("JobID|NNodes", {"1|1", "2|many", "3|-1"}),
              "sacct:3: NNodes cannot be read: \"many\" (2 of 3 rows cannot be read)");
}

BOOST_AUTO_TEST_CASE(a_missing_column_is_named_with_the_command_that_gives_it) {
  const std::string text = "JobID|Submit|Elapsed|ReqTRES\n1|1709287200|00:01|cpu=1,node=1\n";
  SJP_REFUSES(parse_sacct(text),
              "missing the column Timelimit: pass --time-limits exact, or run sacct --allusers");
  const Trace trace = parse_sacct(text, {.needs_limits = false});
  BOOST_TEST(!trace.has_limits);
  BOOST_TEST(mentions(trace.warnings, "no Account column"));
  SJP_REFUSES(parse_sacct("JobID|State\n1|FAILED\n"),
              "columns Submit, Elapsed, Timelimit, NNodes, ReqCPUS, ReqTRES");
  SJP_REFUSES(parse_sacct("1|2|3\n"), "--sacct-format");
  SJP_REFUSES(parse_sacct("\n"), "is empty");
  SJP_REFUSES(table_of("JobID", {"1.0"}), "holds only steps");
  BOOST_TEST(mentions(table_of("ReqTRES", {""}).warnings, "no value under ReqTRES"));
}

BOOST_AUTO_TEST_SUITE_END()
