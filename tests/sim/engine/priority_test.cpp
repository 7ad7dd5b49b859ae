#include <boost/test/unit_test.hpp>

#include <cmath>

#include "sim/engine/priority/fair_share.hpp"
#include "tests/sim/engine/bench.hpp"

namespace sjp::test {
namespace {

using engine::FairShare;
using engine::ShareHolder;

constexpr double percent = 1e-6;

ShareHolder lone_user(FairShare& tree, std::uint32_t shares) {
  return tree.add_user(tree.add_account(FairShare::root, shares), 1);
}

void use(FairShare& tree, ShareHolder user, double cpus, Time from, Time until) {
  tree.change_use(user, cpus, from);
  tree.change_use(user, -cpus, until);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(priority)

BOOST_AUTO_TEST_CASE(classic_fair_share_halves_at_one_share) {
  const PriorityPolicy policy = {.fair_tree = false};
  FairShare tree(policy, 0);
  // Shares of 1/4, 1/4 and 1/2, and usage of 1/4, 3/4 and none.
  const std::array users = {lone_user(tree, 1), lone_user(tree, 1), lone_user(tree, 2)};
  tree.change_use(users[0], 1, 0);
  tree.change_use(users[1], 3, 0);
  tree.refresh(hour_s);
  BOOST_CHECK_CLOSE(tree.factor(users[0]), 0.5, percent);
  BOOST_CHECK_CLOSE(tree.factor(users[1]), 0.125, percent);
  BOOST_CHECK_CLOSE(tree.factor(users[2]), 1.0, percent);
}

BOOST_AUTO_TEST_CASE(usage_decays_by_its_half_life_however_late) {
  const PriorityPolicy policy = {.decay_half_life_s = hour_s, .fair_tree = false};
  for (const Time from : {Time{0}, 15 * hour_s, 5000 * hour_s}) {
    FairShare tree(policy, 0);
    const std::array users = {lone_user(tree, 1), lone_user(tree, 1)};
    // Four times the use two half-lives earlier weighs the same, so each is at one share.
    use(tree, users[0], 4, from, from + 600);
    use(tree, users[1], 1, from + (2 * hour_s), from + (2 * hour_s) + 600);
    tree.refresh(from + (3 * hour_s));
    BOOST_CHECK_CLOSE(tree.factor(users[0]), 0.5, percent);
  }
}

BOOST_AUTO_TEST_CASE(a_reset_forgets_what_came_before_its_midnight) {
  // Day 31 of the epoch is Sunday, 1 February 1970.
  const Time midnight = 31 * day_s;
  for (const UsageReset reset : {UsageReset::none, UsageReset::daily, UsageReset::weekly,
                                 UsageReset::monthly, UsageReset::quarterly}) {
    const PriorityPolicy policy = {.usage_reset = reset, .fair_tree = false};
    FairShare tree(policy, midnight - hour_s);
    const ShareHolder user = lone_user(tree, 1);
    use(tree, user, 1, midnight - hour_s, midnight - 1);
    tree.refresh(midnight + 300);
    const bool is_kept = reset == UsageReset::none || reset == UsageReset::quarterly;
    BOOST_CHECK_CLOSE(tree.factor(user), is_kept ? 0.5 : 1.0, percent);
  }
}

BOOST_AUTO_TEST_CASE(fair_tree_ranks_all_of_an_account_above_a_greedier_one) {
  const PriorityPolicy policy;
  FairShare tree(policy, 0);
  const ShareHolder modest = tree.add_account(FairShare::root, 1);
  const ShareHolder greedy = tree.add_account(FairShare::root, 1);
  const std::array users = {tree.add_user(modest, 1), tree.add_user(modest, 1),
                            tree.add_user(greedy, 1), tree.add_user(greedy, 1)};
  tree.refresh(0);
  for (const ShareHolder user : users) BOOST_CHECK_EQUAL(tree.factor(user), 1.0);
  tree.change_use(users[0], 5, 0);
  tree.change_use(users[2], 6, 0);
  tree.refresh(hour_s);
  // The idle user of the greedy account stays behind the busy user of the modest one.
  BOOST_CHECK_EQUAL(tree.factor(users[1]), 1.0);
  BOOST_CHECK_EQUAL(tree.factor(users[0]), 0.75);
  BOOST_CHECK_EQUAL(tree.factor(users[3]), 0.5);
  BOOST_CHECK_EQUAL(tree.factor(users[2]), 0.25);
}

BOOST_AUTO_TEST_CASE(the_factors_add_up_less_nice_and_age_comes_each_period) {
  Bench bench(
      "PriorityType=priority/multifactor\nPriorityMaxAge=0-1\nPriorityWeightAge=1200\n"
      "PriorityWeightJobSize=1000\nPriorityWeightPartition=400\nPriorityWeightQOS=50\n"
      "PriorityWeightTRES=CPU=80\nPriorityWeightFairshare=7\nNodeName=n[1-2] CPUs=8\n"
      "PartitionName=p Nodes=n1 Default=YES PriorityJobFactor=1\n"
      "PartitionName=q Nodes=n2 PriorityJobFactor=4",
      SchedulerKind::slurm,
      {.qos = {{.name = "normal", .priority = 2}, {.name = "top", .priority = 10}}});
  bench.submit(job_of(8, day_s));
  const JobId job = bench.controller.submit({.request = job_of(4), .nice = 12});
  const JobId meek = bench.controller.submit({.request = job_of(4), .nice = 10000});
  // Size 1000 x (1/2 + 4/16) / 2, partition 400/4, QOS 50 x 2/10, CPUs 80 x 4/8, fair-share 7.
  const std::uint32_t ageless = 375 + 100 + 10 + 40 + 7 - 12;
  bench.wait(299);
  BOOST_CHECK_EQUAL(bench.job(job).priority, ageless);
  bench.wait(1);
  BOOST_CHECK_EQUAL(bench.job(job).priority, ageless + (1200 * 300 / 3600));
  bench.wait(5 * hour_s);
  BOOST_CHECK_EQUAL(bench.job(job).priority, ageless + 1200);
  BOOST_CHECK_EQUAL(bench.job(meek).priority, 1U);
}

BOOST_AUTO_TEST_CASE(a_user_who_has_run_goes_behind_one_who_has_not) {
  for (const SchedulerKind kind : {SchedulerKind::slurm, SchedulerKind::easy}) {
    Bench bench(
        "PriorityType=priority/multifactor\nPriorityWeightFairshare=1000\nNodeName=n1 CPUs=8\n"
        "PartitionName=p Nodes=n1 Default=YES",
        kind);
    bench.run(job_of(8));
    const JobId again = bench.run(job_of(8));
    const JobId newcomer = bench.controller.submit({.request = job_of(8), .user = "new"});
    bench.wait(day_s);
    BOOST_CHECK_LT(bench.start_s(newcomer), bench.start_s(again));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sjp::test
