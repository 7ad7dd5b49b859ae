// The search and its judge, against a landscape that the test knows.
#include "sim/lab/experiments/tune.hpp"

#include <boost/test/unit_test.hpp>

#include "model/util/strings.hpp"
#include "sim/lab/experiments/runner.hpp"

using namespace sjp;

namespace {

Inputs lab_inputs() { return {.conf = slurm_conf_from_string(conf_of(WorkloadKind::lab))}; }

RunResult result_with(const std::string& label, const std::vector<double>& waits_s) {
  RunResult run{.label = label};
  for (const double wait_s : waits_s) {
    run.replicas.push_back({.metrics = {.mean_wait_s = wait_s, .work_weighted_wait_s = wait_s}});
  }
  return run;
}

/// Two settings help alone, a third only beside the first, and a fourth too little to matter.
double wait_under(const Scenario& scenario) {
  const Settings& settings = scenario.settings;
  double wait_s = 1000;
  if (settings.pin.time_aware) wait_s *= settings.policy.tolerance == 1 ? 0.5 : 0.8;
  if (scenario.conf.scheduler.bf_one_resv_per_job) wait_s *= 0.9;
  if (settings.recheck.interval_s == 15) wait_s *= 0.99;
  return wait_s;
}

std::string advice(const std::vector<double>& open_s, const std::vector<double>& tuned_s) {
  const std::vector runs{result_with("today", {1000, 1100, 900}), result_with("open", open_s),
                         result_with("tuned", tuned_s)};
  Tuning tuning;
  judge(runs, {}, tuning);
  return runs[tuning.advised].label + ": " + tuning.verdict.back();
}

}  // namespace

BOOST_AUTO_TEST_SUITE(tuning)

BOOST_AUTO_TEST_CASE(the_search_climbs_without_seeing_the_later_jobs) {
  const auto last_job = [](const Case& run) {
    return replica_of(run.workload, 0)->jobs.back().id.number;
  };
  const Tuning found =
      search(lab_inputs(), {.backfill = true}, [&](const auto& cases, Replicas, const auto&) {
        std::vector<RunResult> runs;
        for (const Case& run : cases) {
          BOOST_TEST(last_job(run) == 240);
          runs.push_back(result_with(run.label, {wait_under(run.scenario)}));
        }
        return runs;
      });
  BOOST_TEST(join(found.settings.texts()) ==
             "pin.time_aware=true,bf_one_resv_per_job=yes,policy.tolerance=1");
  BOOST_REQUIRE(found.finalists.size() == 4);
  BOOST_TEST(join(found.finalists[2].change.texts()) == "placement=open,bf_one_resv_per_job=yes");
  for (const Case& run : found.finalists) {
    BOOST_TEST(replica_of(run.workload, 0)->jobs.front().id.number == 241);
  }
}

BOOST_AUTO_TEST_CASE(the_least_change_that_does_as_well_is_advised) {
  BOOST_TEST(advice({1000, 1100, 900}, {700, 1200, 800}).starts_with("today: Nothing beats"));
  BOOST_TEST(advice({500, 590, 410}, {450, 600, 400}).starts_with("open: Plain open does as well"));
  BOOST_TEST(advice({500, 590, 410}, {400, 495, 305}).starts_with("tuned: Adopt"));
}

BOOST_AUTO_TEST_CASE(a_sure_gain_of_one_percent_is_not_worth_a_change) {
  BOOST_TEST(advice({1000, 1100, 900}, {990, 1089, 891}).starts_with("today: Nothing beats"));
}

BOOST_AUTO_TEST_CASE(nothing_is_advised_where_jobs_hardly_wait) {
  Tuning tuning;
  judge({result_with("today", {9, 9}), result_with("open", {9, 9}), result_with("tuned", {1, 1})},
        {}, tuning);
  BOOST_TEST(tuning.advised == 0);
  BOOST_TEST(tuning.verdict.front().ends_with("keep it."));
}

BOOST_AUTO_TEST_SUITE_END()
