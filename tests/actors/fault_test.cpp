// Deterministic fault simulation. `./dev faults` runs many more seeds.
#include <boost/test/unit_test.hpp>

#include "tests/actors/support/storm.hpp"
#include "tests/support/knob.hpp"

using namespace sjp::test;

BOOST_AUTO_TEST_SUITE(faults)

BOOST_AUTO_TEST_CASE(no_promise_is_broken_under_any_seed) {
  const std::uint64_t first = knob("SJP_FIRST_SEED", 1);
  const std::uint64_t seeds = knob("SJP_SEEDS", 200);
  std::map<std::string, std::int64_t> tally;
  for (std::uint64_t seed = first; seed < first + seeds; ++seed) {
    const StormReport report = run_storm(seed);
    if (seeds == 1) BOOST_TEST_MESSAGE(report.story);
    BOOST_TEST(report.breach.empty(), report.breach << "; replay it with ./dev faults 1 " << seed);
    for (const auto& [what, count] : report.tally) tally[what] += count;
  }
  for (const auto& [what, count] : tally) BOOST_TEST_MESSAGE(count << " x " << what);

  // The promises mean little unless the storms struck, and the actors had work to do in them.
  if (seeds < 200) return;
  for (const char* what : {"lost call",
                           "late reply",
                           "call that fails yet applies",
                           "call that lands late",
                           "call that applies in part",
                           "crash between intent and call",
                           "crash between call and outcome",
                           "outage",
                           "failing actor",
                           "full disk",
                           "clock jump",
                           "move",
                           "widen",
                           "release",
                           "flex",
                           "unflex",
                           "twin refused to a user",
                           "touch",
                           "pin on a queued job",
                           "second with a job beside room",
                           "second with a raised cap"}) {
    BOOST_TEST(tally[what] >= 10, "hardly any " << what);
  }
}

BOOST_AUTO_TEST_CASE(a_seed_replays_the_same_run) {
  BOOST_TEST((run_storm(7).tally == run_storm(7).tally));
  BOOST_TEST((run_storm(7).tally != run_storm(8).tally));
}

BOOST_AUTO_TEST_SUITE_END()
