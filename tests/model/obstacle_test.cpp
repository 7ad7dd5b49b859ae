#include "model/causes/obstacle.hpp"

#include <boost/test/unit_test.hpp>

#include "model/answer/job_answer.hpp"
#include "model/util/strings.hpp"

using namespace sjp;

namespace {

/// ann is in the account lab, under science. The partition gpu has a QOS of its own.
struct Reasons {
  Reasons() {
    using Scope = TresLimit::Scope;
    cluster.partitions = {{.name = "gpu", .max_time_s = hour_s, .qos = "part"}, {.name = "long"}};
    accounting.qos = {{.name = "normal",
                       .limits = {.jobs_per_user = 20,
                                  .max_wall_s = day_s,
                                  .others = {{Scope::user, "gres/gpu", false, 8}}}},
                      {.name = "part",
                       .limits = {.others = {{Scope::user, "gres/gpu", false, 4},
                                             {Scope::user, "node", false, 2}}}}};
    accounting.associations = {
        {.account = "science",
         .limits = {.group_cpus = 500,
                    .further = {{FurtherLimit::Key::grp_tres_mins, "cpu", 600}}}},
        {.account = "lab", .parent = "science"},
        {.account = "lab", .user = "ann", .limits = {.jobs_per_user = 3}}};
  }

  std::string of(std::string_view reason, bool account_has_running_jobs = false) const {
    const std::optional<Obstacle> found = obstacle_of(
        {cluster, accounting, request, "ann", slurm_reason_in(reason), account_has_running_jobs});
    if (!found) return "room";
    return std::string(found->cause ? info_of(*found->cause).name : "not yet") + ": " +
           found->behind;
  }

  Cluster cluster;
  Accounting accounting;
  Request request = {
      .account = "lab", .qos = "normal", .partitions = {"gpu"}, .time_limit_s = hour_s, .gpus = 1};
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(obstacles, Reasons)

BOOST_AUTO_TEST_CASE(a_cap_is_named_with_the_qos_or_account_that_sets_it) {
  BOOST_TEST(of("QOSMaxGRESPerUser") == "limit: MaxTRESPerUser=gres/gpu=4 of the QOS part");
  BOOST_TEST(of("QOSMaxNodePerUserLimit") == "limit: MaxTRESPerUser=node=2 of the QOS part");
  BOOST_TEST(of("QOSMaxJobsPerUserLimit") == "limit: MaxJobsPerUser=20 of the QOS normal");
  BOOST_TEST(of("AssocGrpCpuLimit") == "limit: GrpTRES=cpu=500 of the account science");
  BOOST_TEST(of("AssocMaxJobsLimit") == "limit: MaxJobs=3 of a user in the account lab");
  BOOST_TEST(of("QOSMaxWallDurationPerJobLimit") == "never: MaxWall=1-00:00:00 of the QOS normal");
  accounting.qos[0].flags = {"OverPartQOS"};
  BOOST_TEST(of("QOSMaxGRESPerUser") == "limit: MaxTRESPerUser=gres/gpu=8 of the QOS normal");
}

BOOST_AUTO_TEST_CASE(a_budget_is_spent_unless_running_jobs_may_leave_enough_of_it) {
  const std::string budget = "GrpTRESMins=cpu=600 of the account science";
  BOOST_TEST(of("AssocGrpCPUMinutesLimit", true) == "never: " + budget);
  cluster.enforces_safely = true;
  BOOST_TEST(of("AssocGrpCPUMinutesLimit") == "never: " + budget);
  BOOST_TEST(of("AssocGrpCPUMinutesLimit", true) == "limit: " + budget);
  request.tasks = 11;
  BOOST_TEST(of("AssocGrpCPUMinutesLimit", true) == "never: " + budget);
}

BOOST_AUTO_TEST_CASE(a_partitions_limit_bars_a_job_only_if_slurm_agrees_and_no_other_takes_it) {
  request.time_limit_s = 2 * hour_s;
  BOOST_TEST(of("PartitionTimeLimit") == "never: MaxTime=01:00:00 of the partition gpu");
  BOOST_TEST(of("Priority") == "room");
  request.partitions.emplace_back("long");
  BOOST_TEST(of("PartitionTimeLimit") == "room");
  request.partitions = {"long"};
  cluster.partitions[1].state = PartitionState::down;
  BOOST_TEST(of("Priority") == "never: State=DOWN of the partition long");
}

BOOST_AUTO_TEST_CASE(a_partition_that_was_closed_to_the_account_bars_a_job_that_has_no_reason) {
  cluster.version = {26, 5};
  cluster.partitions[0].allow_accounts = {"science"};
  BOOST_TEST(of("None") == "room");
  cluster.partitions[0].allow_accounts = {"arts"};
  BOOST_TEST(of("None") == "never: its partition does not admit its account or group");
}

BOOST_AUTO_TEST_CASE(a_reason_that_we_do_not_know_is_passed_on) {
  BOOST_TEST(of("MpiPortsBusy") == "unexplained: Slurm's own reason is MpiPortsBusy");
  BOOST_TEST(of("launch failed requeued held") == "not yet: it is held");
  BOOST_TEST(of("ReqNodeNotAvail, May be reserved for other job") == "room");
}

BOOST_AUTO_TEST_CASE(private_data_keeps_other_users_jobs_out_of_every_sentence) {
  const WaitCause kept = {.cause = Cause::reserved, .kept_for = OtherJob{"777", "bob"}};
  JobAnswer answer = {.user = "ann",
                      .spans = {{{0, 60}, kept}},
                      .jobs_ahead = 2,
                      .ahead = {{"777", "bob"}, {"12", "ann"}},
                      .why = kept};
  BOOST_TEST(join(sentences_of(answer), " ").find("777") != npos);
  hide_private_data(answer, {"jobs"});
  const std::string told = join(sentences_of(answer), " ") + behind_text(answer.spans[0].why);
  BOOST_TEST(told.find("777") == npos);
  BOOST_TEST(told.find("2 jobs that want its nodes should start before it, such as 12.") != npos);
}

BOOST_AUTO_TEST_SUITE_END()
