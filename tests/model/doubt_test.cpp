#include "model/study/doubt.hpp"

#include <boost/test/unit_test.hpp>

#include "model/study/losers.hpp"

using namespace sjp;

BOOST_AUTO_TEST_SUITE(doubt)

namespace {

using StretchWaits = std::array<double, stretch_count>;

constexpr StretchWaits as_today = {1000, 1000, 1000, 1000, 1000, 1000, 1000, 1000};
constexpr StretchWaits halved = {500, 500, 500, 500, 500, 500, 500, 500};

/// Each stretch has 100 jobs. Each factor makes a replica.
RunResult run_with(const StretchWaits& waits_s, const std::vector<double>& factors = {1, 1, 1}) {
  RunResult run;
  for (const double factor : factors) {
    Measurement& replica = run.replicas.emplace_back();
    double mean_s = 0;
    for (const double wait_s : waits_s) {
      replica.stretches.push_back({.jobs = 100, .mean_wait_s = factor * wait_s});
      mean_s += factor * wait_s / stretch_count;
    }
    replica.metrics = {.jobs = 800,
                       .mean_wait_s = mean_s,
                       .max_wait_s = 5000,
                       .work_weighted_wait_s = mean_s,
                       .user_mean_wait_s = mean_s};
  }
  return run;
}

std::string_view verdict_of(const RunResult& run) {
  const RunResult today = run_with(as_today, std::vector<double>(run.replicas.size(), 1));
  return info_of(doubt_about(run, today, 0b00001111)).name;
}

RunResult halved_but(std::initializer_list<std::pair<Metric, double>> figures) {
  RunResult run = run_with(halved);
  for (Measurement& replica : run.replicas) {
    for (const auto& [metric, value] : figures) replica.metrics.*metric = value;
  }
  return run;
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_gain_throughout_holds_even_in_one_replica) {
  BOOST_TEST(verdict_of(run_with(halved)) == "");
  BOOST_TEST(verdict_of(run_with(halved, {1})) == "");
}

BOOST_AUTO_TEST_CASE(each_doubt_about_the_gain_has_its_name) {
  BOOST_TEST(verdict_of(run_with(as_today, {0.98, 0.98, 0.98})) == "no_gain");
  BOOST_TEST(verdict_of(run_with(as_today, {0.5, 1.1, 0.9})) == "chance");
  BOOST_TEST(verdict_of(run_with({0, 0, 0, 1100, 1100, 1000, 0, 1000}, {1})) == "chance");
  BOOST_TEST(verdict_of(run_with({0, 1000, 1000, 1000, 1000, 1000, 1000, 1000})) == "one_stretch");
  BOOST_TEST(verdict_of(run_with({0, 0, 0, 0, 1000, 1000, 1000, 1000})) == "not_elsewhere");
  BOOST_TEST(verdict_of(run_with({2500, 500, 500, 500, 500, 500, 500, 500})) == "bad_stretch");
}

BOOST_AUTO_TEST_CASE(each_cost_that_outweighs_a_gain_has_its_name) {
  BOOST_TEST(verdict_of(halved_but({{&Metrics::unschedulable, 1}})) == "refuses_jobs");
  BOOST_TEST(verdict_of(halved_but({{&Metrics::preemptions, 2}, {&Metrics::lost_cpu_hours, 9}})) ==
             "loses_work");
  BOOST_TEST(verdict_of(halved_but({{&Metrics::user_mean_wait_s, 1001}})) == "users_pay");
  BOOST_TEST(verdict_of(halved_but({{&Metrics::work_weighted_wait_s, 1030}})) == "large_jobs_pay");
  BOOST_TEST(verdict_of(halved_but({{&Metrics::max_wait_s, 10001}})) == "longest_wait");
}

BOOST_AUTO_TEST_CASE(stretches_are_chosen_by_their_waiting) {
  const RunResult today = run_with({10, 80, 70, 20, 60, 50, 40, 30});
  BOOST_TEST(every_second_stretch(today).to_string() == "01011010");
  BOOST_TEST(busiest_stretches(today, 2).to_string() == "00000110");
  BOOST_TEST(busiest_stretches(run_with({0, 0, 0, 0, 0, 0, 0, 1}), 3).to_string() == "11100000");
}

BOOST_AUTO_TEST_CASE(a_loss_that_one_of_many_accounts_may_have_by_chance_is_told_as_such) {
  const auto with_accounts = [](std::uint32_t accounts, const std::vector<double>& first_s) {
    RunResult run;
    for (const double wait_s : first_s) {
      Measurement& replica = run.replicas.emplace_back();
      for (std::uint32_t rank = 0; rank < accounts; ++rank) {
        replica.groups.push_back({.rank = rank,
                                  .name = "a" + std::to_string(rank),
                                  .metrics = {.jobs = 1, .mean_wait_s = rank == 0 ? wait_s : 0}});
      }
    }
    return run;
  };
  const auto text_among = [&](std::uint32_t accounts) {
    return who_loses(with_accounts(accounts, {800, 900, 1000}), with_accounts(accounts, {0, 0, 0}));
  };
  BOOST_TEST(text_among(1) == "Who loses: 1 of 1 account, most of all a0 (+15 min).");
  BOOST_TEST(text_among(58) ==
             "Who loses: 1 of 58 accounts, most of all a0 (+15 min, perhaps by chance).");
}

BOOST_AUTO_TEST_SUITE_END()
