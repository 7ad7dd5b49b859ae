#include "model/study/statistics.hpp"

#include <boost/test/unit_test.hpp>
#include <cmath>

#include "model/study/advice_text.hpp"
#include "model/study/summary_text.hpp"
#include "model/util/strings.hpp"

using namespace sjp;
using boost::test_tools::tolerance;

namespace {

RunResult run_with(const std::string& placement, const std::vector<double>& mean_waits_s) {
  RunResult run{.label = placement, .placement = placement};
  for (const double wait_s : mean_waits_s) {
    run.replicas.push_back({.metrics = {.jobs = 10, .mean_wait_s = wait_s, .max_wait_s = wait_s}});
  }
  return run;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(statistics)

BOOST_AUTO_TEST_CASE(an_interval_follows_students_t) {
  // The standard deviation is 1, so the margin is 4.303 / sqrt(3).
  const Estimate three = estimate(std::vector{1.0, 2.0, 3.0});
  BOOST_TEST(three.mean == 2);
  BOOST_TEST(*three.margin == 2.4843, tolerance(1e-4));
  BOOST_TEST(!estimate(std::vector{5.0}).margin);

  // 10 zeros and 10 twos: a variance of 20/19, and the tables give t = 2.093.
  std::vector<double> twenty(10, 0);
  twenty.resize(20, 2);
  BOOST_TEST(*estimate(twenty).margin == 2.093 / std::sqrt(19.0), tolerance(1e-4));
}

BOOST_AUTO_TEST_CASE(pairing_finds_a_small_gain_among_very_unlike_replicas) {
  const std::vector baseline{100.0, 1000.0, 1900.0};
  const RelativeChange change = *paired_change(std::vector{51.0, 950.0, 1849.0}, baseline);
  BOOST_TEST(change.share == -0.05, tolerance(1e-9));
  BOOST_TEST(change.significant.value_or(false));
  // The baseline is 1000 give or take 2236, so no share of it can be bounded.
  BOOST_TEST(change_text(change) == "-5%");
  BOOST_TEST(change_text(*paired_change(std::vector{150.0, 700.0, 1900.0}, baseline)) ==
             "too few replicas");
  BOOST_TEST(change_text(*paired_change(baseline, baseline)) == "no change");
  BOOST_TEST(!paired_change(baseline, std::vector{0.0, 0.0, 0.0}));
}

BOOST_AUTO_TEST_CASE(advice_does_not_call_an_unproved_change_no_change) {
  const std::vector baseline{100.0, 1000.0, 1900.0};
  const auto text_for = [&](const std::vector<double>& waits) {
    return side_effects_text({.work_weighted_wait = *paired_change(waits, baseline)});
  };
  BOOST_TEST(text_for({10.0, 100.0, 190.0}).find("by work may fall 90%") != npos);
  BOOST_TEST(text_for({0.0, 900.0, 1800.0}).find("by work falls 10%") != npos);
  BOOST_TEST(text_for(baseline).find("by work stays as it is") != npos);
}

BOOST_AUTO_TEST_CASE(the_interval_of_a_change_ends_where_a_paired_test_would_just_fail) {
  const std::vector baseline{100.0, 140.0, 90.0, 120.0};
  const std::vector samples{30.0, 50.0, 20.0, 45.0};
  const RelativeChange change = *paired_change(samples, baseline);
  for (const double end : {change.interval->low, change.interval->high}) {
    std::vector<double> scaled = baseline;
    for (double& value : scaled) value *= 1 + end;
    const Estimate left = paired_difference(samples, scaled);
    BOOST_TEST(std::abs(left.mean) == *left.margin, tolerance(1e-9));
  }
  BOOST_TEST(change_phrase({-0.31, true, {{-0.35, -0.27}}}) == "31% (27 to 35) lower");
}

BOOST_AUTO_TEST_CASE(a_quantile_lies_between_its_neighbours) {
  const std::vector values{0.0, 10.0, 20.0, 40.0};
  BOOST_TEST(quantile(values, 0.5) == 15);
  BOOST_TEST(quantile(values, 1) == 40);
  BOOST_TEST(quantile({}, 0.5) == 0);
}

BOOST_AUTO_TEST_CASE(the_verdict_tells_of_a_loss_and_leaves_out_the_reference) {
  const std::vector runs{run_with("static", {200, 200}), run_with("open", {80, 80}),
                         run_with("sjp", {100, 100}), run_with("pooled", {1, 1})};
  BOOST_TEST(join(verdict(runs)) ==
             "Mean wait with sjp is 100 s: 50% lower than with static, and 25% higher "
             "than with open.");
}

BOOST_AUTO_TEST_CASE(the_verdict_claims_nothing_that_chance_explains) {
  const Names unsure =
      verdict(std::vector{run_with("open", {100, 300}), run_with("sjp", {90, 110})});
  BOOST_TEST(unsure.front().ends_with("not to be told apart from open with so few replicas."));
  BOOST_TEST(verdict(std::vector{run_with("open", {100, 300}), run_with("sjp", {100, 300})})
                 .front()
                 .ends_with("no different, beyond chance, from open."));
  BOOST_TEST(unsure.back().starts_with("The intervals are wide"));
  BOOST_TEST(verdict(std::vector{run_with("open", {100}), run_with("sjp", {90})})
                 .back()
                 .starts_with("This is one draw"));
}

BOOST_AUTO_TEST_CASE(groups_are_compared_only_in_replicas_that_have_them) {
  RunResult before = run_with("open", {0, 0});
  RunResult after = before;
  const auto account = [](std::uint32_t rank, double jobs, double wait_s) {
    return GroupMetrics{.rank = rank,
                        .name = "a" + std::to_string(rank),
                        .metrics = {.jobs = jobs, .mean_wait_s = wait_s}};
  };
  before.replicas[0].groups = {account(1, 2, 50), account(2, 8, 10)};
  before.replicas[1].groups = {account(2, 10, 30)};
  after.replicas[0].groups = {account(1, 2, 80), account(2, 8, 5)};
  after.replicas[1].groups = {account(2, 10, 25)};

  const std::vector<GroupChange> changes = group_changes(after, before, Grouping::account);
  BOOST_REQUIRE(changes.size() == 2);
  BOOST_TEST(changes[0].name == "a2");
  BOOST_TEST(changes[0].baseline_wait_s == 20);
  BOOST_TEST(changes[0].difference_s.mean == -5);
  BOOST_TEST(changes[1].difference_s.mean == 30);
  BOOST_TEST(!changes[1].difference_s.margin);
}

BOOST_AUTO_TEST_SUITE_END()
