// Rule `pulse`.
#include "model/lending/pulse.hpp"

#include <boost/test/unit_test.hpp>

#include "tests/support/capped_rack.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

struct Pulsed : CappedRack {
  [[nodiscard]] double idle() const { return idle_share(snapshot(), table()); }
  [[nodiscard]] Names worth_raising() const { return qos_worth_raising(snapshot(), table(), now); }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(pulses, Pulsed)

BOOST_AUTO_TEST_CASE(the_idle_share_is_phi_over_cpus) {
  // (8 + 16) / 32.
  BOOST_TEST(idle() == 0.75);
  // n2 keeps 15 CPUs but only 16 GB: (8 + 4) / 32.
  run("n2", ask(1, 48 * gb));
  BOOST_TEST(idle() == 0.375);
  // A job that waits for room counts, if asked, and a capped one never: (12 - 6) / 32.
  enqueue(ask(6, gb));
  capped(mine(4, 4));
  BOOST_TEST(idle() == 0.375);
  settings.limits.count_pending = true;
  BOOST_TEST(idle() == 0.1875);
}

BOOST_AUTO_TEST_CASE(pulse_rule_wants_a_job_that_the_raised_cap_would_start) {
  // 8 in use + 9 > 2 x 8.
  capped(mine(9, 9));
  BOOST_TEST(worth_raising().empty());
  // 100 GB fit no node.
  capped(mine(1, 100));
  BOOST_TEST(worth_raising().empty());
  capped(mine(8, 8));
  BOOST_TEST(worth_raising() == Names{"normal"});
}

BOOST_AUTO_TEST_CASE(pulse_rule_counts_steps_in_a_row_then_pulses_and_rests) {
  Pulse pulse;
  std::vector<Time> raises;
  for (Time at = 0; at <= 1000; at += 15) {
    const double idle_now = at == 45 ? 0.24 : 0.25;
    if (pulse.step(settings.limits, idle_now, true, at) == Pulse::Action::raise)
      raises.push_back(at);
  }
  // The count starts afresh at 60, so the fifth step is at 120. After 60 + 300 s more, at 480,
  // five steps lead to 540; and so on to 960.
  BOOST_TEST(raises == (std::vector<Time>{120, 540, 960}));
}

BOOST_AUTO_TEST_CASE(pulse_rule_ends_early_when_the_machine_fills) {
  settings.limits.hysteresis = 1;
  Pulse pulse;
  BOOST_TEST((pulse.step(settings.limits, 0.5, true, 0) == Pulse::Action::raise));
  BOOST_TEST((pulse.step(settings.limits, 0.10, true, 15) == Pulse::Action::none));
  BOOST_TEST((pulse.step(settings.limits, 0.09, true, 30) == Pulse::Action::lower));
  BOOST_TEST(pulse.next_step_at(30) == 330);
  BOOST_TEST((pulse.step(settings.limits, 0.5, true, 329) == Pulse::Action::none));
  BOOST_TEST((pulse.step(settings.limits, 0.5, true, 330) == Pulse::Action::raise));
}

BOOST_AUTO_TEST_SUITE_END()
