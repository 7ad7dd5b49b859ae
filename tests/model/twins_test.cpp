// The twin of a QOS, and the scripts that make it and take it away.
#include <boost/test/unit_test.hpp>

#include "model/lending/gate.hpp"
#include "model/lending/scripts.hpp"
#include "model/util/strings.hpp"
#include "tests/support/capped_rack.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

struct Twinned : CappedRack {
  Twinned() {
    cluster.preempt_type = "qos";
    cluster.preempt_mode = "REQUEUE";
    normal().usage_factor = 2;
    normal().priority = 10;
    normal().limits.max_wall_s = hour_s;
    normal().preempts = {"low"};
    accounting.qos.push_back({.name = "low"});
    accounting.qos.push_back({.name = "owner", .preempts = {"normal"}});
    user().qos = {"normal", "low", "owner"};
  }

  [[nodiscard]] std::string setup() const {
    return join(loans_setup(cluster, accounting, settings.limits), "\n");
  }
  [[nodiscard]] std::string removal() const {
    return join(loans_removal(cluster, accounting, settings.limits), "\n");
  }
};

bool holds(const std::string& text, std::string_view part) { return text.find(part) != npos; }

}  // namespace

BOOST_FIXTURE_TEST_SUITE(twins, Twinned)

BOOST_AUTO_TEST_CASE(a_twin_has_every_term_but_the_caps_and_is_in_no_association) {
  const std::string script = setup();
  BOOST_TEST(holds(script, "name=flex-normal set MaxWall=01:00:00 Priority=10 UsageFactor=2"),
             script);
  BOOST_TEST(holds(script, "\nlet_preempt owner flex-normal"), script);
  BOOST_TEST(!holds(script, "modify account"));
  BOOST_TEST(!holds(script, "flex-low"));
  set_up();
  BOOST_TEST(twin().cpu_caps.per_user == no_cap);
  BOOST_TEST(twin().preempts.empty());
  BOOST_TEST(setup() == "");
}

BOOST_AUTO_TEST_CASE(a_twin_sets_each_cap_that_an_association_has) {
  user().limits = {.jobs_per_user = 2, .others = {{TresLimit::Scope::group, "gres/gpu", false, 4}}};
  BOOST_TEST(holds(setup(), "GrpTRES=gres/gpu=2000000000 MaxJobsPerUser=2000000000"), setup());
}

BOOST_AUTO_TEST_CASE(there_is_no_loan_while_the_twin_is_wrong_or_open) {
  const std::pair<const char*, std::function<void(Twinned&)>> cases[] = {
      {"users may have the QOS flex-normal",
       [](Twinned& rack) { rack.user().qos.emplace_back("flex-normal"); }},
      {"AccountingStorageEnforce lacks qos",
       [](Twinned& rack) { rack.cluster.enforces_qos = false; }},
      {"the QOS owner cannot preempt flex-normal",
       [](Twinned& rack) { rack.qos("owner").preempts = {"normal"}; }},
      {"the QOS flex-normal may preempt others",
       [](Twinned& rack) { rack.twin().preempts = {"low"}; }},
      {"the QOS flex-normal needs UsageFactor=3",
       [](Twinned& rack) { rack.normal().usage_factor = 3; }},
      {"the QOS flex-normal needs MaxWall=01:00:00",
       [](Twinned& rack) { rack.twin().limits.max_wall_s = unlimited; }},
      {"there is no QOS flex-normal", [](Twinned& rack) { rack.accounting.qos.pop_back(); }}};
  for (const auto& [problem, spoil] : cases) {
    Twinned rack;
    rack.set_up();
    const JobId id = rack.capped(mine(4, 4));
    BOOST_TEST(rack.refusal(id) == "none");
    spoil(rack);
    BOOST_TEST(rack.refusal(id) == "not_set_up");
    BOOST_TEST(rack.report.problem == problem);
    BOOST_TEST(rack.setup() != "", problem);
    rack.set_up();
    BOOST_TEST(rack.refusal(id) == "none");
  }
}

BOOST_AUTO_TEST_CASE(with_recall_every_qos_in_use_preempts_the_twin) {
  settings.limits.recall = true;
  set_up();
  for (const char* name : {"normal", "low", "owner"})
    BOOST_TEST(contains(qos(name).preempts, "flex-normal"), name);
  BOOST_TEST(twin().preempt_mode == "REQUEUE");
}

BOOST_AUTO_TEST_CASE(both_scripts_close_the_one_qos_of_an_earlier_release) {
  accounting.qos.push_back({.name = "flex"});
  user().qos.emplace_back("flex");
  for (const std::string& script : {setup(), removal()})
    BOOST_TEST(holds(script, "take_away QOS flex qos-=flex"), script);
}

BOOST_AUTO_TEST_CASE(a_twin_is_not_deleted_while_slurm_conf_names_it) {
  partition("main").allow_qos = {"normal"};
  set_up();
  BOOST_TEST(!holds(removal(), "delete qos"));
  partition("main").allow_qos = {"normal"};
  BOOST_TEST(holds(removal(), "delete qos where name=flex-normal"));
}

BOOST_AUTO_TEST_CASE(the_hook_refuses_a_twin_however_it_is_spelt) {
  set_up();
  const Table now_table = table();
  for (const char* qos : {"flex-normal", "FLEX-Normal", "low,flex-normal", "flex"})
    BOOST_TEST(why_closed(*now_table.site, qos) != "", qos);
  for (const char* qos : {"", "normal", "flexible", "flex-time"})
    BOOST_TEST(why_closed(*now_table.site, qos) == "", qos);
}

BOOST_AUTO_TEST_SUITE_END()
