#include "sim/lab/advice/ranking.hpp"

#include <boost/test/unit_test.hpp>

#include "model/util/strings.hpp"

using namespace sjp;

BOOST_AUTO_TEST_SUITE(ranking)

namespace {

Judged easing(const std::string& name, Burden burden, double change, double cost_s) {
  const AdviceKind kind = burden >= Burden::daemon ? AdviceKind::sjp : AdviceKind::slurm;
  return {{.kind = kind, .burden = burden, .knobs = {"caps"}},
          {.kind = kind, .name = name, .change = change, .uncapped = {{1000, 1000 + cost_s}}}};
}

std::string order_beside_lending(double change, double cost_s) {
  std::vector<Judged> all = {easing("lending", Burden::daemon, -0.3, 100),
                             easing("rival", Burden::submit_script, change, cost_s)};
  rank(all);
  return all[0].item.name;
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_free_rival_comes_first_if_it_does_as_well_at_no_more_cost) {
  BOOST_TEST(order_beside_lending(-0.28, 100) == "rival");
  BOOST_TEST(order_beside_lending(-0.2, 0) == "lending");
  BOOST_TEST(order_beside_lending(-0.4, 150) == "lending");
  BOOST_TEST(order_beside_lending(-0.7, 150) == "rival");
}

BOOST_AUTO_TEST_CASE(what_does_not_hold_comes_last_and_a_purchase_after_a_setting) {
  std::vector<Judged> all = {
      {.item = {.name = "doubted", .change = -0.9, .doubt = Doubt::chance}},
      {.item = {.kind = AdviceKind::hardware, .name = "node", .change = -0.8}},
      {.item = {.name = "small", .change = -0.05}},
      {.item = {.name = "large", .change = -0.2}}};
  rank(all);
  Names names;
  for (const Judged& one : all) names.push_back(one.item.name);
  BOOST_TEST(join(names) == "large,small,node,doubted");
}

BOOST_AUTO_TEST_SUITE_END()
