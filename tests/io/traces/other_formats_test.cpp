// Traces that are not tables, and stamps that are not in UTC.
#include "tests/io/traces/rows.hpp"

using namespace sjp;
using namespace sjp::test;

BOOST_AUTO_TEST_CASE(json_of_old_and_new_releases_gives_the_same_jobs) {
  const Trace trace = parse_sacct(R"({"meta": {"jobs": [{}]}, "jobs": [
    {"job_id": 9, "array": {"job_id": 8, "task_id": 1}, "state": {"current": "COMPLETED"}, "user": "a|b",
     "constraints": "x|y", "nodes": "n1", "steps": [{"job_id": 1}],
     "time": {"submission": 1709510400, "start": 1709510460, "elapsed": 600, "limit": 60},
     "tres": {"allocated": [{"type": "cpu", "name": null, "count": 2}, {"type": "mem", "count": 1024},
                            {"type": "energy", "count": -2}, {"type": "gres", "name": "gpu", "count": 1}]}},
    {"job_id": 10, "array": {"job_id": 0, "task_id": {"set": false, "infinite": false, "number": 0}},
     "state": {"current": ["COMPLETED"]}, "nodes": "n1",
     "time": {"submission": 1709510400, "start": 1709510460, "elapsed": 600,
              "limit": {"set": false, "infinite": true, "number": 0}},
     "tres": {"allocated": [{"type": "cpu", "name": "", "count": 2}, {"type": "mem", "count": 1024},
                            {"type": "gres", "name": "gpu", "count": 1}]}},
    {"job_id": 11, "state": {"current": ["PENDING"]}, "time": {"submission": 1709510400, "start": 0}}]})");
  BOOST_TEST_REQUIRE(ids_of(trace) == "8_1 10");
  for (const TraceJob& job : trace.jobs)
    BOOST_TEST((job.asked == BasicTres{2, 1, 1024} && job.run_s == 600 &&
                job.recorded_start_at == 1709510460));
  BOOST_TEST((trace.jobs[0].limit_s == hour_s && trace.jobs[1].limit_s == unlimited));
  BOOST_TEST(trace.text(trace.jobs[0].constraint) == "x|y");
  BOOST_TEST(skipped_rows(trace) == 1);
  SJP_REFUSES(parse_sacct(R"({"jobs": [{"job_id": 9)"), "is not whole JSON");
  SJP_REFUSES(parse_sacct(R"({"nodes": []})"), "without a list of jobs");
}

BOOST_AUTO_TEST_CASE(a_name_in_a_jobcomp_log_cannot_pass_for_a_field) {
  const std::string rest =
      " JobState=COMPLETED Partition=p TimeLimit=5 StartTime=2024-03-01T10:00:00 "
      "EndTime=2024-03-01T10:01:00 NodeList=n1 NodeCnt=1 ProcCnt=2 WorkDir=/a b "
      "Tres=cpu=2,mem=1G,node=1 Account=lab SubmitTime=2024-03-01T09:00:00";
  const Trace trace =
      parse_sacct("JobId=3 UserId=ann(5) Name=x Partition=q ProcCnt=9" + rest +
                  "\nJobId=5 UserId=ann(5) Name=y" + rest + " ArrayJobId=4 ArrayTaskId=1\n");
  BOOST_TEST_REQUIRE(ids_of(trace) == "3 4_1");
  const TraceJob& job = trace.jobs[0];
  BOOST_TEST((job.asked == BasicTres{2, 0, 1024} && job.run_s == 60 && job.limit_s == 300));
  BOOST_TEST(trace.text(job.partition) + trace.text(job.user) == "pann");
}

BOOST_AUTO_TEST_CASE(the_hour_that_comes_twice_is_told_by_the_other_stamps) {
  // The clocks went back from 03:00 to 02:00, at 01:00 UTC.
  constexpr Time change_at = 1729990800;
  const Trace trace = parse_sacct(
      "JobID|Submit|Start|End|Elapsed|Timelimit|ReqTRES\n"
      "1|2024-10-27T02:10:00|2024-10-27T02:20:00|2024-10-27T02:20:00|01:00:00|2:00:00|cpu=1,node="
      "1\n"
      "2|2024-10-27T02:15:00|2024-10-27T02:20:00|2024-10-27T03:20:00|01:00:00|2:00:00|cpu=1,node="
      "1\n"
      "3|2024-10-27T02:50:00|2024-10-27T02:05:00|2024-10-27T02:06:00|00:01:00|2:00:00|cpu=1,node="
      "1\n"
      "4|2024-10-27T02:10:00|2024-10-27T02:10:00|2024-10-27T02:11:00|00:01:00|2:00:00|cpu=1,node="
      "1\n"
      "5|2024-10-27T01:30:00Z|2024-10-27T01:30:00Z|Unknown|00:01:00|2:00:00|cpu=1,node=1\n",
      {.time_zone = "CET-1CEST,M3.5.0,M10.5.0/3"});
  Names minutes;
  for (const TraceJob& job : trace.jobs) {
    minutes.push_back(std::to_string((job.submit_at - change_at) / minute_s) + ">" +
                      std::to_string((job.recorded_start_at - change_at) / minute_s));
  }
  BOOST_TEST(join(minutes, " ") == "-50>-40 -45>20 -10>5 10>10 30>30");
  BOOST_TEST(!mentions(row_notes(trace), "--timezone"));
}
