// `./dev soak` runs this over a million jobs.
#include <malloc.h>

#include <boost/test/unit_test.hpp>

#include "sim/lab/workloads/draws.hpp"
#include "tests/actors/support/world.hpp"
#include "tests/support/knob.hpp"
#include "tests/support/skip.hpp"

using namespace sjp;
using namespace sjp::test;

BOOST_FIXTURE_TEST_CASE(memory_is_flat_however_many_jobs_pass, World, *needs_plain_allocator()) {
  const auto heap_kb = [] { return static_cast<std::int64_t>(mallinfo2().uordblks / 1024); };
  BOOST_REQUIRE(heap_kb() > 0);
  journal.keeps_events = false;
  settings.pin.wait_for_room = true;
  settings.recheck.interval_s = 8;
  start();

  // The queue is kept at a length at which jobs wait, and are pinned, moved and touched.
  const auto jobs = static_cast<std::int64_t>(knob("SJP_JOBS", 20'000));
  Draws draws(1);
  std::array<std::int64_t, 4> most_kb{};
  for (std::int64_t submitted = 0; submitted < jobs; run_for(1)) {
    for (; submitted < jobs && cluster.live_jobs() < 50; ++submitted) {
      const auto cpus = draws.one_of(std::array{1, 1, 2, 4});
      submit(ask(cpus, gb * cpus * draws.one_of(std::array{1, 4, 8})),
             1 + static_cast<Seconds>(draws.below(20)));
    }
    auto& quarter = most_kb.at(static_cast<std::size_t>((submitted - 1) * 4 / jobs));
    quarter = std::max(quarter, heap_kb());
  }
  BOOST_TEST_MESSAGE("most heap in each quarter of "
                     << jobs << " jobs, in KB: " << most_kb[0] << ", " << most_kb[1] << ", "
                     << most_kb[2] << ", " << most_kb[3] << "; " << update_calls() << " updates");
  BOOST_TEST(update_calls() > jobs / 100);
  // The queue's own length moves it by this much.
  BOOST_TEST(most_kb[3] - most_kb[1] < 200);
}
