// A change gives the same thing to the simulator, to a later command line and to the site's files.
#include <boost/test/unit_test.hpp>

#include "model/util/error.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/steps/steps.hpp"

using namespace sjp;

BOOST_AUTO_TEST_SUITE(changes)

BOOST_AUTO_TEST_CASE(text_is_read_into_its_kind_and_printed_as_it_came) {
  for (const auto& [text, of] : {std::pair("PriorityWeightTRES=Mem=0.5", EditOf::slurm_conf),
                                 {"bf_busy_nodes", EditOf::scheduler},
                                 {"backfill=off", EditOf::backfill},
                                 {"partition.a.b.MaxTime=60", EditOf::partition},
                                 {"node.n[1,3].Weight=5", EditOf::node},
                                 {"add=NodeName=x CPUs=1", EditOf::added_line},
                                 {"add=ReservationName=r", EditOf::reservation},
                                 {"qos.normal.MaxTRESPerUser=cpu=4,mem=1G", EditOf::qos},
                                 {"limits.mode=flex", EditOf::sjp_toml},
                                 {"placement=static", EditOf::placement},
                                 {"only-users=ann,bob", EditOf::users},
                                 {"time-limits=x2", EditOf::run}}) {
    BOOST_TEST((parse_edit(text).of == of), text);
    BOOST_TEST(parse_edit(text).text() == text);
  }
  BOOST_TEST(parse_edit("partition.a.b.MaxTime=60").name == "a.b");
  for (const char* text : {"qos.MaxJobs=1", "node.n1.Weight", "placement=best", "add=Nodes=4"})
    BOOST_CHECK_THROW(std::ignore = parse_edit(text), UsageError);
}

BOOST_AUTO_TEST_CASE(users_with_commas_and_backslashes_survive_their_flags) {
  const Edit users = Edit::only_users({"doe, j", R"(lab\ann)", R"(a\,b)"});
  BOOST_TEST((parse_edit(users.text()) == users));
}

BOOST_AUTO_TEST_CASE(a_later_key_overrules_and_lines_add_up) {
  const Change both = parse_change("bf_window=1; NodeName=a; node.a.Weight=1")
                          .with(parse_change("bf_window=2; NodeName=b; node.b.Weight=2"));
  BOOST_TEST(join(both.flags(), " ") ==
             "--add NodeName=a --set node.a.Weight=1 --set bf_window=2 --add NodeName=b "
             "--set node.b.Weight=2");
}

BOOST_AUTO_TEST_CASE(steps_keep_the_sites_other_parameters_and_go_back_in_reverse) {
  const Inputs site = {.conf = slurm_conf_from_string(
                           "SchedulerParameters=bf_busy_nodes,bf_continue,bf_window=60\n"
                           "NodeName=n1 CPUs=4\nPartitionName=main Nodes=ALL Default=YES\n")};
  const Steps steps = steps_for(
      site, parse_change("bf_window=120; bf_busy_nodes=no; placement=sjp; policy.score=snug"));
  BOOST_TEST(steps.forth.front().lines[0] == "SchedulerParameters=bf_continue,bf_window=120");
  BOOST_TEST(steps.forth.back().lines[0] == "sjpctl set policy.score=snug general.mode=enforce");
  BOOST_TEST(steps.back.front().lines[0] == "sjpctl set policy.score=sparing general.mode=observe");
  BOOST_TEST(steps.back[1].lines[0] ==
             "SchedulerParameters=bf_busy_nodes,bf_continue,bf_window=60");
}

BOOST_AUTO_TEST_SUITE_END()
